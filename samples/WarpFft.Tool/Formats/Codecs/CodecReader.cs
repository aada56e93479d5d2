using System.Text;
using WarpFft.Tool.Data;

namespace WarpFft.Tool.Formats.Codecs;

/// <summary>Reads compressed audio and images, which the native decoders expand into a temporary file.</summary>
internal static class CodecReader
{
    /// <summary>Audio is channels x samples. An image is rows x columns, and a stack pages x rows x columns.</summary>
    public static SignalArray Read(InputSource source, FormatKind format)
    {
        CodecKind codec = format switch
        {
            FormatKind.Mp3 => CodecKind.Mp3,
            FormatKind.Png => CodecKind.Png,
            FormatKind.Jpeg => CodecKind.Jpeg,
            FormatKind.Tiff => CodecKind.Tiff,
            _ => CodecKind.Audio,
        };
        bool isAudio = codec is CodecKind.Audio or CodecKind.Mp3;
        long maxValues = isAudio ? InputFile.MaxExpandedValues : NumericArray.MaxValues;
        var samples = (FileStream)source.CreateTemporaryFile();
        SampleLayout layout = Decode(codec, AsFile(source), samples, maxValues);

        var number = new NumberFormat(NumberKind.Float, layout.SampleBytes, IsBigEndian: false);
        samples.Position = 0;
        if (isAudio)
        {
            return StoredArray.OpenChannels(samples, number, (int)layout.Columns, layout.Rows) with
            {
                Time = new TimeAxis(layout.Rate, "s", "the header"),
                ChannelMask = layout.ChannelMask == 0 ? null : layout.ChannelMask,
            };
        }

        long[] shape = layout.Pages == 1 ? [layout.Rows, layout.Columns] : [layout.Pages, layout.Rows, layout.Columns];
        SignalArray image = StoredArray.Open(samples, number, shape, isComplex: false, isColumnMajor: false);
        return image with { Source = layout.WasColour == 0 ? "" : "colour as grey" };
    }

    private static SampleLayout Decode(CodecKind codec, FileStream input, FileStream output, long maxValues)
    {
        byte[] message = new byte[NativeCodecs.MessageBytes];
        try
        {
            nint length = NativeCodecs.Decode(
                codec, input.SafeFileHandle, output.SafeFileHandle, maxValues, out var layout, message, message.Length);
            return length == 0 ? layout : throw new InvalidDataException(
                $"It cannot be decoded. {UserText.Escape(Encoding.UTF8.GetString(message, 0, (int)length))}");
        }
        catch (DllNotFoundException cause)
        {
            throw new IOException(
                $"The decoders (warpfft_codecs) did not load from {AppContext.BaseDirectory}. Install the tool again.",
                cause);
        }
    }

    /// <summary>The decoders read through a file handle, so any other stream is copied to a file.</summary>
    private static FileStream AsFile(InputSource source)
    {
        if (source.Stream is FileStream file)
        {
            return file;
        }

        var copy = (FileStream)source.CreateTemporaryFile();
        source.Stream.CopyTo(copy);
        return copy;
    }
}
