using System.CommandLine;
using System.Text.Json.Nodes;
using WarpFft.Tool.Data;
using WarpFft.Tool.Formats;

namespace WarpFft.Tool.Cli;

/// <summary>One run of a command that computes: the files that it opens and writes, and what it has to report.</summary>
internal sealed class CommandRun(ParseResult parsed, Terminal terminal) : IDisposable
{
    private readonly List<IDisposable> _inputs = [];
    private readonly List<PendingFile> _outputs = [];
    private readonly List<string> _warnings = [];
    private readonly List<Action<JsonObject>> _facts = [];
    private ArrayWriter? _writer;
    private bool _isPrinting, _hasReadStandardInput;

    public required Device Device { get; init; }

    public required bool IsSingle { get; init; }

    public required bool IsJson { get; init; }

    public required string? OutputPath { get; init; }

    public required string? PlotPath { get; init; }

    public ParseResult Parsed => parsed;

    public Terminal Terminal => terminal;

    public static bool HasType(string path, string extension) => path.EndsWith(extension, StringComparison.OrdinalIgnoreCase);

    public T? Get<T>(Option<T> option) => parsed.GetValue(option);

    public T Get<T>(Argument<T> argument) => parsed.GetValue(argument)!;

    public void Warn(string warning)
    {
        _warnings.Add(warning);
        terminal.Say($"warpfft: warning: {warning}");
    }

    /// <summary>Adds to the JSON, if that was asked for.</summary>
    public void Describe(Action<JsonObject> add) => _facts.Add(add);

    /// <summary>Opens a file, or standard input for a dash, and says what it holds.</summary>
    public SignalArray Read(string path, ReadOptions options)
    {
        string name = path == "-" ? "standard input" : UserText.Escape(path);
        try
        {
            var source = new InputSource(Open(path), path == "-" ? null : path, warning => Warn($"{name}: {warning}"), Open, CreateTemporaryFile);
            SignalArray signals = InputFile.Read(source, options);
            signals = signals.ChannelNumber is null && (options.Mode == ReadMode.OneSignal || options.Column is not null) ? signals.Pick(options.Column) : signals;
            string size = signals switch
            {
                { Shape: [long samples] } => $"{samples} {(signals.IsComplex ? "complex " : "")}samples",
                { HasChannels: true } => $"{signals.Rows} channels of {signals.Length} {(signals.IsComplex ? "complex " : "")}samples",
                _ => signals.Description,
            };
            string rate = signals.Time is not null ? $" at {signals.Time}, from {signals.Time.Source}" : options.Mode is ReadMode.Signals or ReadMode.OneSignal ? ", no rate" : "";
            terminal.Say($"{name}{(signals.Source.Length > 0 ? ", " : "")}{signals.Source}: {size}{rate}");
            return signals;
        }
        catch (InvalidDataException failure)
        {
            throw new InvalidDataException($"{name}: {failure.Message}", failure);
        }
    }

    /// <summary>The writer for the output file, else for standard output. With only a plot wanted, there is none.</summary>
    public ArrayWriter? Start(long[] shape, bool isComplex, ResultMetadata columns)
    {
        var form = new ArrayHeader(shape, isComplex, IsSingle, columns);
        Describe(json => (json["shape"], json["complex"], json["output"]) = (new JsonArray([.. shape.Select(size => (JsonNode)size)]), isComplex, OutputPath));
        if (OutputPath is null)
        {
            _isPrinting = IsJson || PlotPath is null;
            return !_isPrinting ? null : IsJson ? new JsonWriter(terminal.Results, form) : OutputFile.CreateTextWriter(terminal.Results, form);
        }

        return _writer = OutputFile.CreateWriter(OutputPath, Create(OutputPath), form);
    }

    public void Deliver(NumericArray result, ResultMetadata columns) =>
        Start([.. result.Shape], result.IsComplex, columns)?.Write(new Tile(0, result.Count / result.RowLength, 0, result.RowLength), result.Numbers);

    /// <summary>An output file, which takes the place of an older one only when the run has succeeded.</summary>
    public Stream Create(string path)
    {
        _outputs.Add(new PendingFile(path));
        return _outputs[^1].Stream;
    }

    /// <summary>A bar would be torn by results on the same screen.</summary>
    public void ShowProgress(double share)
    {
        if (!(_isPrinting && terminal.ShowsResults))
        {
            terminal.ShowProgress(share);
        }
    }

    public void Finish(string summary, Device device)
    {
        // An output may replace the input.
        _inputs.ForEach(input => input.Dispose());
        _writer?.Complete();
        PendingFile.Commit([.. _outputs]);
        terminal.Results.Flush();
        terminal.Say($"{summary}, on {device}");
        if (IsJson)
        {
            WriteJson(device);
        }
    }

    public void Dispose() => _inputs.Concat(_outputs).ToList().ForEach(file => file.Dispose());

    private void WriteJson(Device device)
    {
        JsonObject json = [];
        _facts.ForEach(add => add(json));
        (json["device"], json["warnings"]) = (device.ToString(), new JsonArray([.. _warnings.Select(warning => (JsonNode)warning)]));
        terminal.Results.WriteLine(_isPrinting ? $",{json.ToJsonString()[1..]}" : json.ToJsonString());
    }

    private Stream CreateTemporaryFile()
    {
        var file = new PendingFile(null);
        _inputs.Add(file);
        return file.Stream;
    }

    /// <summary>A pipe is first copied to a temporary file, since its length must be known.</summary>
    private Stream Open(string path)
    {
        Stream stream = path != "-" ? Directory.Exists(path) ? throw new InvalidDataException("It is a folder.") : new FileStream(path, FileMode.Open, FileAccess.Read, FileShare.ReadWrite)
            : _hasReadStandardInput ? throw new InvalidDataException("Only one file can come from there.")
            : terminal.OpenInput();
        _hasReadStandardInput |= path == "-";
        _inputs.Add(stream);
        if (stream.CanSeek)
        {
            return stream;
        }

        var copy = new PendingFile(null);
        _inputs.Add(copy);
        stream.CopyTo(copy.Stream);
        copy.Stream.Position = 0;
        return copy.Stream;
    }
}
