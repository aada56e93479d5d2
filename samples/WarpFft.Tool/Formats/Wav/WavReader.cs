using WarpFft.Tool.Data;

namespace WarpFft.Tool.Formats.Wav;

/// <summary>Reads RIFF, RIFX and RF64 files of PCM or float samples, scaled so that full scale is 1.</summary>
internal sealed class WavReader
{
    private const int FirstChunkPosition = 12;

    /// <summary>In RF64, this size refers to the ds64 chunk. Elsewhere it means "to the end of the file".</summary>
    private const long UnknownSize = uint.MaxValue;

    private const long SizeModulus = 1L << 32;

    private readonly InputSource _source;
    private readonly RiffStream _file;
    private readonly List<Chunk> _data = [];
    private WavFormat? _format;
    private long? _rf64DataSize;

    /// <summary>The size that the last data chunk states, if the samples that are present do not match it.</summary>
    private long? _wrongSize;

    private WavReader(InputSource source)
    {
        _source = source;
        _file = new RiffStream(source.Stream);
    }

    /// <summary>Returns channels x samples, or a 1-D array for a single channel.</summary>
    public static SignalArray Read(InputSource source) => new WavReader(source).ReadSamples();

    private SignalArray ReadSamples()
    {
        ReadChunks();
        if (_format is not WavFormat format || _data.Count == 0)
        {
            throw new InvalidDataException(
                $"The WAV file is cut short or damaged: it has no {(_format is null ? "fmt" : "data")} chunk.");
        }

        long bytes = _data.Sum(chunk => chunk.Size);
        long frames = bytes / format.FrameBytes;
        long statedFrames = (bytes - _data[^1].Size + (_wrongSize ?? _data[^1].Size)) / format.FrameBytes;
        if (frames > 0 && statedFrames != frames)
        {
            _source.Warn(statedFrames > frames
                ? $"It is cut short: the header promises {statedFrames} frames and {frames} are present."
                : $"Its header states {statedFrames} frames, but the samples go on. All {frames} were read.");
        }

        return StoredArray.OpenChannels(OpenData(), format.Sample, format.Channels, frames) with
        {
            Time = new TimeAxis(format.Rate, "s", "the header"),
            ChannelMask = format.ChannelMask,
        };
    }

    private void ReadChunks()
    {
        long position = FirstChunkPosition;
        while (_file.ReadChunk(position) is Chunk chunk)
        {
            switch (chunk.Tag)
            {
                case "fmt ":
                    WavFormat format = WavFormat.Read(_file, chunk);
                    _format = (_format ?? format) == format
                        ? format
                        : throw new InvalidDataException("Its format changes part of the way through. Split it there.");
                    break;
                case "ds64":
                    _rf64DataSize = Math.Clamp(_file.ReadNumber(chunk.Start + 8, 8), 0, long.MaxValue / 2);
                    break;
                case "data":
                    chunk = WithTrueSize(chunk);
                    _data.Add(chunk);
                    break;
                case "RIFF" or "RIFX" or "RF64":
                    throw new InvalidDataException(
                        $"It is several WAV files joined at byte {position}. Split it there.");
            }

            // Some writers omit the byte that pads an odd size.
            bool isUnpadded = chunk.Size % 2 == 1 && !IsChunkAt(chunk.End) && IsChunkAt(chunk.End - 1);
            position = isUnpadded ? chunk.End - 1 : chunk.End;
        }
    }

    /// <summary>Corrects a data chunk's size, which a recorder writes last and so often fails to write.</summary>
    private Chunk WithTrueSize(Chunk chunk)
    {
        long present = _file.Length - chunk.Start;
        if (chunk.Size == UnknownSize)
        {
            chunk = chunk with { Size = _rf64DataSize ?? present };
        }

        // Past 4 GiB, a 32-bit size wraps around.
        for (long size = chunk.Size; size <= present; size += SizeModulus)
        {
            if (EndsSamples(chunk with { Size = size }))
            {
                _wrongSize = size == chunk.Size ? null : chunk.Size;
                return chunk with { Size = size };
            }
        }

        _wrongSize = chunk.Size;
        return chunk with { Size = present };
    }

    /// <summary>Whether a data chunk is followed by the end of the file, another chunk, a tag or padding.</summary>
    private bool EndsSamples(Chunk chunk) =>
        _file.Length - chunk.End < Chunk.HeaderBytes
        || IsChunkAt(chunk.End)
        || IsChunkAt(chunk.Start + chunk.Size)
        || _file.ReadTag(chunk.End) is ['I', 'D', '3', _] or ['T', 'A', 'G', _] or "APET"
        || (chunk.Size > 0 && _file.IsZeroFrom(chunk.End));

    /// <summary>
    /// Samples can look like a tag, so an unfamiliar chunk must lead to another or to the file's end.
    /// </summary>
    private bool IsChunkAt(long position)
    {
        if (_file.ReadChunk(position) is not Chunk chunk || !IsPlainTag(chunk))
        {
            return false;
        }

        return chunk.Tag is "data" or "fmt " or "LIST" or "JUNK" or "id3 " or "cue " or "bext" or "iXML" or "RIFF"
            || Math.Abs(_file.Length - chunk.End) <= 1
            || (_file.ReadChunk(chunk.End) is Chunk next && IsPlainTag(next));

        static bool IsPlainTag(Chunk chunk) =>
            chunk.Tag.All(part => char.IsAsciiLetterOrDigit(part) || part is ' ' or '_');
    }

    /// <summary>A stream at the first sample. Several data chunks are joined in a temporary file.</summary>
    private Stream OpenData()
    {
        if (_data is [Chunk only])
        {
            _source.Stream.Position = only.Start;
            return _source.Stream;
        }

        const int BlockBytes = 1 << 16;
        Stream joined = _source.CreateTemporaryFile();
        foreach (Chunk chunk in _data)
        {
            for (long done = 0; done < chunk.Size; done += BlockBytes)
            {
                joined.Write(_file.ReadBytes(chunk.Start + done, (int)Math.Min(BlockBytes, chunk.Size - done)));
            }
        }

        joined.Position = 0;
        return joined;
    }
}
