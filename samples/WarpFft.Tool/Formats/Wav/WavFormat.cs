namespace WarpFft.Tool.Formats.Wav;

/// <summary>The content of a WAV file's fmt chunk.</summary>
/// <param name="Sample">How one sample is stored.</param>
/// <param name="Channels">The number of interleaved channels.</param>
/// <param name="Rate">The sample rate in Hz.</param>
/// <param name="ChannelMask">The speaker positions, if the chunk gives any.</param>
internal sealed record WavFormat(NumberFormat Sample, int Channels, long Rate, uint? ChannelMask)
{
    public const ushort Pcm = 1;
    public const ushort IeeeFloat = 3;
    public const ushort Extensible = 0xFFFE;

    /// <summary>The size of the chunk in the extensible form, which adds the channel mask and a GUID.</summary>
    public const int ExtensibleBytes = 40;

    private const int PlainBytes = 16;

    public int FrameBytes => Sample.Bytes * Channels;

    public static WavFormat Read(RiffStream file, Chunk chunk)
    {
        long encoding = file.ReadNumber(chunk.Start, 2);
        long channels = file.ReadNumber(chunk.Start + 2, 2);
        long rate = file.ReadNumber(chunk.Start + 4, 4);
        long frameBytes = file.ReadNumber(chunk.Start + 12, 2);
        long bits = file.ReadNumber(chunk.Start + 14, 2);
        uint mask = 0;
        if (encoding == Extensible && chunk.Size >= ExtensibleBytes)
        {
            mask = (uint)file.ReadNumber(chunk.Start + 20, 4);

            // The GUID starts with the number of the encoding.
            encoding = file.ReadNumber(chunk.Start + 24, 4);
        }

        if (encoding is not (Pcm or IeeeFloat))
        {
            throw new InvalidDataException(
                $"Its samples are compressed (WAV format 0x{encoding:X4}). Save it as PCM or float.");
        }

        int bytes = channels == 0 ? 0 : (int)(frameBytes / channels);
        NumberKind integerKind = bytes == 1 ? NumberKind.Unsigned : NumberKind.Signed;
        NumberKind kind = encoding == IeeeFloat ? NumberKind.Float : integerKind;
        var sample = new NumberFormat(kind, bytes, file.IsBigEndian) { IsScaled = true };
        if (chunk.Size < PlainBytes || !sample.IsValid || rate == 0 || bytes * channels != frameBytes
            || bits > 8 * bytes)
        {
            throw new InvalidDataException(
                $"Its fmt chunk is damaged: it gives {channels} channels of {bits} bits in frames of {frameBytes} "
                + $"bytes, at {rate} Hz.");
        }

        if (bits <= 8 * (bytes - 1))
        {
            throw new InvalidDataException(
                $"It stores {bits}-bit samples in {bytes} bytes each, and does not say which bytes hold them. "
                + "Save it again as 24-bit or 32-bit PCM, or as float.");
        }

        return new WavFormat(sample, (int)channels, rate, mask == 0 ? null : mask);
    }
}
