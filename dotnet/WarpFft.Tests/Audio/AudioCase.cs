using System.Runtime.InteropServices;
using System.Text.Json;
using System.Text.Json.Serialization;

namespace WarpFft.Tests.Audio;

/// <summary>A line of <c>audio-cases.jsonl</c>.</summary>
internal sealed record AudioCase(string Operation, string Signal, int Channels, bool Complex, double[] Values)
{
    private const int VoiceRate = 48_000;

    private static readonly JsonSerializerOptions s_json =
        new(JsonSerializerOptions.Web) { Converters = { new JsonStringEnumConverter() } };

    public static IReadOnlyList<AudioCase> All { get; } =
    [
        .. File.ReadLines(Path.Combine(AppContext.BaseDirectory, "Audio", "audio-cases.jsonl")).Skip(1)
            .Select(line => JsonSerializer.Deserialize<AudioCase>(line, s_json)! with
            {
                Text = line.Split("\"values\"")[0],
            }),
    ];

    public string Text { get; init; } = "";

    public int Length { get; init; }

    public int Rate { get; init; }

    public string? Preset { get; init; }

    /// <summary>The properties of <see cref="MelOptions"/> that differ from the preset's.</summary>
    public Dictionary<string, JsonElement> Options { get; init; } = [];

    public int Up { get; init; }

    public int Down { get; init; }

    public double Low { get; init; }

    public double High { get; init; }

    public int Bins { get; init; }

    public int Segment { get; init; }

    public double[]? Coherence { get; init; }

    public bool IsVoice => Signal == "voice";

    /// <summary>Reads the samples of <c>voice-note.wav</c>, or skips the test if the file is absent.</summary>
    public static short[] ReadVoice()
    {
        byte[] file = File.ReadAllBytes(SharedData.File("audio/voice-note.wav"));
        int chunk = file.AsSpan().IndexOf("data"u8);
        return [.. MemoryMarshal.Cast<byte, short>(file.AsSpan(chunk + 8, BitConverter.ToInt32(file, chunk + 4)))];
    }

    /// <summary>Returns the real numbers of every channel's samples, one channel after another.</summary>
    public double[] GetSamples()
    {
        if (IsVoice)
        {
            double[] voice = Array.ConvertAll(ReadVoice(), sample => sample / 32768.0);
            return WarpFft.Signal.ResamplePoly(voice, Rate, VoiceRate, new SignalOptions { Device = Device.Cpu });
        }

        double[] noise = Fingerprint.Noise(Channels * Length * (Complex ? 2 : 1), 1);
        double Gain(int index) => Signal switch
        {
            "fade" => Math.ScaleB(1, -(int)(20L * index / noise.Length)),
            "silence" => 0,
            _ => 1,
        };
        return [.. noise.Select((number, index) => number * Gain(index))];
    }

    public MelOptions GetMelOptions(Device device)
    {
        MelOptions options = Preset switch
        {
            "whisper" => MelOptions.Whisper(Rate),
            "librosa" => MelOptions.Librosa(Rate),
            "torchaudio" => MelOptions.Torchaudio(Rate),
            _ => MelOptions.Kaldi(Rate),
        };
        foreach ((string name, JsonElement value) in Options)
        {
            var property = typeof(MelOptions).GetProperty(name)!;
            property.SetValue(options, value.Deserialize(property.PropertyType, s_json));
        }

        options.Device = device;
        options.Channels = Channels;
        return options;
    }

    public override string ToString() => Text;
}
