using System.CommandLine;
using WarpFft.Tool.Data;
using WarpFft.Tool.Formats;
using static WarpFft.Tool.Cli.OptionFactory;

namespace WarpFft.Tool.Cli;

/// <summary>The base of the commands that work along an axis of their input.</summary>
internal abstract class SignalCommand : ComputeCommand
{
    private readonly Argument<string> _input = FileArgument("IN", InputOptions.FileDescription);
    private readonly Option<int?> _axis = Number<int>(
        "--axis",
        "A",
        "The axis of an array that the signals run along, numbered as in NumPy: 0 is the first and -1 the last.",
        "a whole number, such as 0 or -1");

    protected SignalCommand(string name, string description, string example, ExtraOutputs outputs, Terminal terminal)
        : base(name, description, example, outputs, terminal)
    {
        Add(_input);
        Add(_axis);
        InputOptions.AddTo(this, readsSignals: true);
    }

    /// <summary>Adds the time of the result's first value, and its date if it has one, to the JSON report.</summary>
    protected static void ReportStart(CommandRun run, TimeAxis time) => run.AddToReport(json =>
    {
        json.WriteNumber("firstTime", time.TimeOf(0));
        if (time.Epoch is { Year: > 1 } && time.DateOf(0) is DateTime date)
        {
            json.WriteString("firstDate", date);
        }
    });

    /// <summary>Reads the input of a transform, with the axes that it works on moved to the end.</summary>
    protected SignalArray ReadSignals(CommandRun run, int dimensions) =>
        SelectSignals(run, OpenSignals(run, dimensions > 1 ? ReadMode.Matrix : ReadMode.Signals), dimensions);

    /// <summary>Opens the input of a transform or a filter.</summary>
    protected OpenedInput OpenSignals(CommandRun run, ReadMode mode) =>
        Open(run, mode, readsBareTableAsMatrix: mode == ReadMode.Signals && run.Get(_axis) is not null);

    /// <summary>Applies <c>--column</c> and <c>--axis</c>, for work on the given number of axes.</summary>
    protected SignalArray SelectSignals(CommandRun run, OpenedInput file, int dimensions)
    {
        int? axis = run.Get(_axis);
        SignalArray input = file.Select(array =>
        {
            if (file.Options.Column is string column)
            {
                array = ChannelSelection.SelectOne(AxisSelection.MoveTimeLast(array, axis), column);
                return AxisSelection.MoveLast(array, axis: null, dimensions);
            }

            return file.Options.AllColumns && dimensions == 1
                ? AxisSelection.MoveTimeLast(array, axis)
                : AxisSelection.MoveLast(array, axis, dimensions);
        });
        ReportInput(run, input);
        return run.Guard.Watch(input, run.Warn);
    }

    /// <summary>
    /// Reads one signal or, with <c>--column all</c>, channels x samples, and crops it in time. With
    /// <paramref name="prefersAll"/>, a recording gives all its channels unless <c>--column</c> names one.
    /// </summary>
    protected SignalArray ReadChannels(CommandRun run, Func<SignalArray, SignalArray> crop, bool prefersAll = false)
    {
        int? axis = run.Get(_axis);
        OpenedInput file = Open(run, ReadMode.OneSignal, readsBareTableAsMatrix: axis is 1 or -1);
        SignalArray input = file.Select(array =>
        {
            array = crop(AxisSelection.MoveTimeLast(array, axis));
            return file.Options.AllColumns || (prefersAll && file.Options.Column is null)
                ? ChannelSelection.SelectAll(array)
                : ChannelSelection.SelectOne(array, file.Options.Column);
        });
        ReportInput(run, input);
        return input;
    }

    /// <summary>
    /// Opens the input. A table of nothing but numbers may be wanted as the array that NumPy would load.
    /// </summary>
    private OpenedInput Open(CommandRun run, ReadMode mode, bool readsBareTableAsMatrix)
    {
        ReadOptions options = InputOptions.ForFirstFile(run.Parsed, mode);
        if (readsBareTableAsMatrix && options is { Column: null, AllColumns: false })
        {
            options = options with { Mode = ReadMode.SignalsOrMatrix };
        }

        return run.Open(run.Get(_input), options);
    }
}
