using System.CommandLine;
using System.Text.Json;
using WarpFft.Tool.Data;
using WarpFft.Tool.Formats;
using WarpFft.Tool.Formats.Json;

namespace WarpFft.Tool.Cli;

/// <summary>One run of a command that computes: its flags, its inputs, its result and its report.</summary>
internal sealed class CommandRun(ParseResult parsed, Terminal terminal, FileSet files, bool isSingle)
{
    private readonly List<string> _warnings = [];
    private readonly List<Action<Utf8JsonWriter>> _reportParts = [];
    private ResultWriter? _result;
    private bool _printsResult;

    public required Device Device { get; init; }

    /// <summary>The file of <c>-o</c>, if the flag was given.</summary>
    public required PendingFile? Output { get; init; }

    /// <summary>The file of <c>--plot</c>, if the flag was given.</summary>
    public required PendingFile? Plot { get; init; }

    /// <summary>The report of <c>--json</c>, if the flag was given.</summary>
    public required JsonReport? Report { get; init; }

    public bool IsSingle => isSingle;

    public bool WritesWav => Output is not null && FileSet.HasExtension(Output.Name, ".wav");

    public OverflowGuard Guard { get; } = new(isSingle);

    /// <summary>The shape and type of the result in words, once <see cref="StartResult"/> has been called.</summary>
    public string ResultDescription { get; private set; } = "";

    public ParseResult Parsed => parsed;

    public Terminal Terminal => terminal;

    public T? Get<T>(Option<T> option) => parsed.GetValue(option);

    public T Get<T>(Argument<T> argument) => parsed.GetValue(argument)!;

    /// <summary>The member of an enum that a choice option names.</summary>
    public T GetEnum<T>(Option<string> option)
        where T : struct, Enum => Enum.Parse<T>(Get(option)!, ignoreCase: true);

    public void Warn(string warning)
    {
        _warnings.Add(warning);
        terminal.WriteMessage($"warpfft: warning: {warning}");
    }

    /// <summary>Adds properties to the JSON report. They are written when the run finishes.</summary>
    public void AddToReport(Action<Utf8JsonWriter> writeProperties) => _reportParts.Add(writeProperties);

    /// <summary>Creates a file that is deleted when the run ends.</summary>
    public Stream CreateTemporaryFile() => files.CreateTemporaryFile();

    /// <summary>Opens an input and reads what describes it. Its values are read on demand.</summary>
    public OpenedInput Open(string path, ReadOptions options)
    {
        bool isStandardInput = path == FileSet.StandardInput;
        string name = isStandardInput ? "standard input" : UserText.Escape(path);
        var source = new InputSource(
            files.OpenInput(path),
            isStandardInput ? null : path,
            warning => Warn($"{name}: {warning}"),
            files.OpenInput,
            files.CreateTemporaryFile);
        return OpenedInput.Open(name, source, options, terminal);
    }

    /// <summary>
    /// Prepares the output of the result. A command calls this before it computes, so that a result that the
    /// destination cannot hold is refused at once.
    /// </summary>
    /// <param name="shape">The shape as the command computes it, with the transformed axes last.</param>
    /// <param name="isComplex">Whether the values are complex.</param>
    /// <param name="metadata">The meaning of the axes in that shape.</param>
    /// <param name="axisMove">How the input's axes were moved, if they are to be moved back.</param>
    public ResultWriter StartResult(long[] shape, bool isComplex, ResultMetadata metadata, AxisMove? axisMove = null)
    {
        // A WAV file has one layout for its channels, whichever axis they were on.
        axisMove = WritesWav ? null : axisMove;
        var computed = new ArrayHeader(shape, isComplex, isSingle, metadata);
        ArrayHeader header = axisMove is null
            ? computed
            : new ArrayHeader(axisMove.Undo(shape), isComplex, isSingle, metadata.AfterUndoing(axisMove));
        AddToReport(json =>
        {
            json.WriteArray("shape", header.Shape, json.WriteNumberValue);
            json.WriteBoolean("complex", isComplex);
            json.WriteString("output", Output?.Name);
        });
        ResultDescription = SignalArray.Describe(header.Shape, isComplex);
        _printsResult = Output is null && (Report is not null || Plot is null);
        return _result = new ResultWriter(CreateWriter(header), computed, axisMove, Guard, files);
    }

    /// <summary>Shows progress, unless the result is being printed on the same terminal.</summary>
    public void ShowProgress(double fraction)
    {
        if (!(_printsResult && terminal.IsOutputInteractive))
        {
            terminal.ShowProgress(fraction);
        }
    }

    /// <summary>Completes the result and the JSON report, and tells the user what was computed and where.</summary>
    public void Finish(string summary, Device device)
    {
        _result?.Complete();
        if (Report?.Writer is Utf8JsonWriter json)
        {
            _reportParts.ForEach(write => write(json));
            json.WriteString("device", device.ToString());
            json.WriteArray("warnings", _warnings, warning => json.WriteStringValue(warning));
            Report.Complete();
        }

        terminal.Output.Flush();
        terminal.WriteMessage($"{summary}, on {device}");
    }

    /// <summary>Finishes the run, with the result's shape as its summary.</summary>
    public void Finish(Device device) => Finish(ResultDescription, device);

    private ArrayWriter? CreateWriter(ArrayHeader header)
    {
        if (Output is not null)
        {
            ArrayWriter writer = OutputFile.CreateWriter(Output.Name, Output.Stream, header, Warn);
            Output.RequireSpace(SignalArray.CountValues(header.Shape) * header.NumbersPerValue * MinBytesPerNumber());
            return writer;
        }

        if (Report is not null)
        {
            return new JsonArrayWriter(Report.Writer, header);
        }

        return Plot is null ? OutputFile.CreateTextWriter(terminal.Output, header) : null;
    }

    private int MinBytesPerNumber()
    {
        const int DigitAndSeparator = 2;
        if (FileSet.HasExtension(Output!.Name, ".csv"))
        {
            return DigitAndSeparator;
        }

        if (FileSet.HasExtension(Output.Name, ".png"))
        {
            return 0;
        }

        return isSingle || WritesWav ? sizeof(float) : sizeof(double);
    }
}
