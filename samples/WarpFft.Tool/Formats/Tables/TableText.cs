using System.Text;

namespace WarpFft.Tool.Formats.Tables;

/// <summary>The text of a table below the lines that <c>--skip</c> names, and a sample of its start.</summary>
internal sealed class TableText
{
    public const long MaxBytes = 1L << 31;

    /// <summary>The most lines of titles and settings above the data. The sample holds twice as many rows.</summary>
    public const int MaxLinesAboveData = 1000;

    private const int SampleCharacters = 1 << 20;

    private readonly Stream _stream;
    private readonly Encoding _encoding;
    private readonly int _skippedLines;

    public TableText(InputSource source, ReadOptions options)
    {
        _stream = source.Stream;
        _encoding = options.Encoding ?? Encoding.UTF8;
        _skippedLines = options.Skip;
        RequireText();
        if (_stream.Length > MaxBytes)
        {
            throw new InvalidDataException(
                $"It has {_stream.Length} bytes; the limit for a table is {MaxBytes}. "
                + "Save it as .npy, WAV or raw samples.");
        }

        Sample = ReadSample();
        if (options.Encoding is null && Sample.Contains('\uFFFD'))
        {
            source.Warn("Its text is not UTF-8, so names and units may be misread. "
                + "Give its encoding, as in --encoding windows-1252.");
        }
    }

    /// <summary>The first whole lines, from which the table's layout is inferred.</summary>
    public string Sample { get; }

    public Row[] ReadSampleRows(Separator separator) =>
        [.. separator.Split(new StringReader(Sample), _skippedLines).Take(2 * MaxLinesAboveData)];

    /// <summary>Reads every row from a line, counted from 1, to the end of the file.</summary>
    public IEnumerable<Row> ReadRows(Separator separator, int firstLine)
    {
        using StreamReader text = OpenAfter(firstLine - 1);
        foreach (Row row in separator.Split(text, firstLine - 1))
        {
            yield return row;
        }
    }

    /// <summary>Counts the lines without decoding them, so that a table past a limit is refused at once.</summary>
    public long CountLines()
    {
        byte[] buffer = new byte[1 << 16];
        long lineFeeds = 0;
        long carriageReturns = 0;
        _stream.Position = 0;
        for (int count = _stream.Read(buffer); count > 0; count = _stream.Read(buffer))
        {
            lineFeeds += buffer.AsSpan(0, count).Count((byte)'\n');
            carriageReturns += buffer.AsSpan(0, count).Count((byte)'\r');
        }

        return Math.Max(lineFeeds, carriageReturns) + 1;
    }

    private StreamReader OpenAfter(int lines)
    {
        _stream.Position = 0;
        var text = new StreamReader(_stream, _encoding, bufferSize: 1 << 16, leaveOpen: true);
        for (int line = 0; line < lines && !text.EndOfStream; line++)
        {
            text.ReadLine();
        }

        return text;
    }

    private void RequireText()
    {
        using StreamReader text = OpenAfter(0);
        if (ReadBlock(text).AsSpan().ContainsAnyInRange('\0', '\x06'))
        {
            throw new InvalidDataException(
                "It is in no format that the tool knows. If it holds raw samples, give their type with --raw. "
                + "If it is text, give its encoding with --encoding.");
        }
    }

    private string ReadSample()
    {
        using StreamReader text = OpenAfter(_skippedLines);
        string block = ReadBlock(text);
        if (text.EndOfStream)
        {
            return block;
        }

        int end = block.AsSpan().LastIndexOfAny('\r', '\n');
        return end > 0 ? block[..end] : throw new InvalidDataException(
            $"Its first line is longer than {SampleCharacters} characters. Write one sample on each line.");
    }

    private string ReadBlock(StreamReader text)
    {
        char[] characters = new char[Math.Min(_stream.Length, SampleCharacters)];
        return new string(characters, 0, text.ReadBlock(characters));
    }
}
