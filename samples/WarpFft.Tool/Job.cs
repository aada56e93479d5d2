using System.CommandLine;
using System.Text.Json.Nodes;
using WarpFft.Tool.Files;
using WarpFft.Tool.Output;

namespace WarpFft.Tool;

/// <summary>One run of a command that computes: the files that it opens and writes, and what it has to report.</summary>
internal sealed class Job(ParseResult parsed, Terminal terminal) : IDisposable
{
    private readonly List<IDisposable> _inputs = [];
    private readonly List<Draft> _outputs = [];
    private readonly List<string> _warnings = [];
    private readonly List<Action<JsonObject>> _facts = [];
    private StreamWriter? _table;
    private bool _isPrinting, _hasReadStandardInput;

    public required Device Device { get; init; }

    public required bool IsSingle { get; init; }

    public required bool IsJson { get; init; }

    public required string? OutputPath { get; init; }

    public required string? PlotPath { get; init; }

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
    public Signals Read(string path, ReadOptions options)
    {
        string name = path == "-" ? "standard input" : Quote.Plain(path);
        try
        {
            Signals signals = InputFile.Read(Open(path), options, warning => Warn($"{name}: {warning}"));
            string size = signals switch
            {
                { Shape: [long samples] } => $"{samples} {(signals.IsComplex ? "complex " : "")}samples",
                { IsRecording: true } => $"{signals.Rows} channels of {signals.Length} {(signals.IsComplex ? "complex " : "")}samples",
                _ => signals.Description,
            };
            string rate = signals.Rate is not null ? $" at {signals.Rate}, from {signals.Rate.Source}" : options.Reading is Reading.Rows or Reading.Series ? ", no rate" : "";
            terminal.Say($"{name}{(signals.Source.Length > 0 ? ", " : "")}{signals.Source}: {size}{rate}");
            return signals;
        }
        catch (InvalidDataException failure)
        {
            throw new InvalidDataException($"{name}: {failure.Message}", failure);
        }
    }

    /// <summary>The writer for the output file, else for standard output. With only a plot wanted, there is none.</summary>
    public ArrayWriter? Start(long[] shape, bool isComplex, Columns columns)
    {
        var form = new ArrayForm(shape, isComplex, IsSingle, columns);
        Describe(json => (json["shape"], json["complex"], json["output"]) = (new JsonArray([.. shape.Select(size => (JsonNode)size)]), isComplex, OutputPath));
        if (OutputPath is null)
        {
            _isPrinting = IsJson || PlotPath is null;
            return !_isPrinting ? null : IsJson ? new JsonWriter(terminal.Results, form) : new CsvWriter(terminal.Results, form);
        }

        Stream stream = Create(OutputPath);
        return HasType(OutputPath, ".npy") ? new NpyWriter(stream, form)
            : HasType(OutputPath, ".wav") ? new WavWriter(stream, form, Warn)
            : new CsvWriter(_table = new StreamWriter(stream, bufferSize: 1 << 16), form);
    }

    public void Deliver(NumericArray result, Columns columns) =>
        Start([.. result.Shape], result.IsComplex, columns)?.Write(new Tile(0, result.Count / result.RowLength, 0, result.RowLength), result.Numbers);

    /// <summary>An output file, which takes the place of an older one only when the run has succeeded.</summary>
    public Stream Create(string path)
    {
        _outputs.Add(new Draft(path));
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
        _table?.Flush();
        Draft.Commit([.. _outputs]);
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

        var copy = new Draft(null);
        _inputs.Add(copy);
        stream.CopyTo(copy.Stream);
        copy.Stream.Position = 0;
        return copy.Stream;
    }
}
