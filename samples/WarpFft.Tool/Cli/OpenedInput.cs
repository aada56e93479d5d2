using WarpFft.Tool.Data;
using WarpFft.Tool.Formats;

namespace WarpFft.Tool.Cli;

/// <summary>An input file as its reader gave it, before a command has selected the part that it works on.</summary>
internal sealed record OpenedInput(string Name, SignalArray Array, ReadOptions Options, Terminal Terminal)
{
    public static OpenedInput Open(string name, InputSource source, ReadOptions options, Terminal terminal) =>
        new(name, NameFailures(name, () => InputFile.Read(source, options)), options, terminal);

    /// <summary>Selects a part of the array, or all of it, and tells the user what was selected.</summary>
    public SignalArray Select(Func<SignalArray, SignalArray>? select = null)
    {
        SignalArray array = select is null ? Array : NameFailures(Name, () => select(Array));
        string part = array.Source.Length > 0 ? $", {array.Source}" : "";
        Terminal.WriteMessage($"{Name}{part}: {DescribeSize(array)}{DescribeRate(array)}");
        return array;
    }

    /// <summary>Runs a step, and puts the file's name before the message of a refusal.</summary>
    private static SignalArray NameFailures(string name, Func<SignalArray> step)
    {
        try
        {
            return step();
        }
        catch (InvalidDataException failure)
        {
            throw new InvalidDataException($"{name}: {failure.Message}", failure);
        }
    }

    private static string DescribeSize(SignalArray array)
    {
        string samples = $"{array.Length} {(array.IsComplex ? "complex " : "")}samples";
        return array switch
        {
            { Shape.Length: 1 } => samples,
            { AxisMove: AxisMove move } =>
                $"{SignalArray.Describe(move.Undo(array.Shape), array.IsComplex)}, along axis {move.Axis}",
            { HasChannels: true } => $"{array.Rows} channels of {samples}",
            _ => array.Description,
        };
    }

    private string DescribeRate(SignalArray array)
    {
        if (array.Time is TimeAxis time)
        {
            return $" at {time}, from {time.Source}";
        }

        return Options.Mode is ReadMode.Signals or ReadMode.OneSignal ? ", no rate" : "";
    }
}
