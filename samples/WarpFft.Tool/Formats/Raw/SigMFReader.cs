using System.Text.Json;
using System.Text.Json.Serialization;
using WarpFft.Tool.Data;

namespace WarpFft.Tool.Formats.Raw;

/// <summary>Reads a SigMF recording: raw samples in one file, described by JSON in another of the same name.</summary>
internal static class SigMFReader
{
    private const string MetadataExtension = ".sigmf-meta";
    private const string DataExtension = ".sigmf-data";

    public static bool IsMetadata(string? path) => HasExtension(path, MetadataExtension);

    public static bool IsData(string? path) => HasExtension(path, DataExtension);

    /// <summary>Reads the recording, given either file of the pair.</summary>
    public static SignalArray Read(InputSource source)
    {
        bool isMetadata = IsMetadata(source.Path);
        string partnerPath = Path.ChangeExtension(source.Path!, isMetadata ? DataExtension : MetadataExtension);
        if (!File.Exists(partnerPath))
        {
            throw new InvalidDataException(
                $"It is half of a SigMF recording, and {UserText.Escape(partnerPath)} is missing."
                + (isMetadata ? "" : " To read the samples alone, give --raw and --rate."));
        }

        Stream partner = source.OpenFile(partnerPath);
        Metadata metadata = Parse(isMetadata ? source.Stream : partner);
        if (metadata.Global is not { DataType: string name, Channels: > 0, Rate: null or > 0 } global
            || RawType.Parse(name) is not RawType type)
        {
            throw new InvalidDataException("Its SigMF metadata gives no valid datatype, channel count or sample rate.");
        }

        Capture[] captures = [.. (metadata.Captures ?? []).OfType<Capture>()];
        if (global.TrailingBytes > 0 || captures.Any(capture => capture.HeaderBytes > 0))
        {
            throw new InvalidDataException("Its SigMF data has headers among the samples. Export the samples alone.");
        }

        if (captures.DistinctBy(capture => (capture.Frequency, capture.GlobalIndex - capture.Start)).Count() > 1)
        {
            throw new InvalidDataException(
                "Its SigMF captures differ in centre frequency, or have samples missing between them. "
                + $"To read them as one signal, open the {DataExtension} file with --raw {name} and --rate.");
        }

        SignalArray samples = type.Read(source with { Stream = isMetadata ? partner : source.Stream }, global.Channels);
        return global.Rate is double rate ? samples with { Time = new TimeAxis(rate, "s", "the metadata") } : samples;
    }

    private static bool HasExtension(string? path, string extension) =>
        path is not null && path.EndsWith(extension, StringComparison.OrdinalIgnoreCase);

    private static Metadata Parse(Stream stream)
    {
        try
        {
            return JsonSerializer.Deserialize<Metadata>(stream) ?? new Metadata(null, null);
        }
        catch (JsonException cause)
        {
            throw new InvalidDataException($"Its SigMF metadata is damaged on line {cause.LineNumber + 1}.", cause);
        }
    }

    private sealed record Metadata(
        [property: JsonPropertyName("global")] GlobalFields? Global,
        [property: JsonPropertyName("captures")] Capture?[]? Captures);

    private sealed record GlobalFields(
        [property: JsonPropertyName("core:datatype")] string? DataType,
        [property: JsonPropertyName("core:sample_rate")] double? Rate,
        [property: JsonPropertyName("core:trailing_bytes")] long TrailingBytes,
        [property: JsonPropertyName("core:num_channels")] int Channels = 1);

    private sealed record Capture(
        [property: JsonPropertyName("core:sample_start")] long Start,
        [property: JsonPropertyName("core:global_index")] long? GlobalIndex,
        [property: JsonPropertyName("core:frequency")] double? Frequency,
        [property: JsonPropertyName("core:header_bytes")] long HeaderBytes);
}
