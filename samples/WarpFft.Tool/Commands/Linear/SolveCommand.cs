using System.CommandLine;
using System.Text.Json.Nodes;
using WarpFft.Tool.Cli;
using WarpFft.Tool.Data;
using WarpFft.Tool.Formats;
using static WarpFft.Tool.Cli.OptionFactory;

namespace WarpFft.Tool.Commands;

internal sealed class SolveCommand : ComputeCommand
{
    private const int MostNamed = 10;

    private readonly Argument<string> _sides = FileArgument("B", "The right-hand sides: a vector, or a column for each. Without it, A's last column is the right-hand side.");

    public SolveCommand(Terminal terminal)
        : base("solve", "Solve A X = B by LU with partial pivoting, and print the residual.", "a.mtx b.csv -o x.csv", Extras.None, terminal,
            FileArgument("A", "A Matrix Market file, a table or a .npy file. A 3-D array is a batch. A dash is standard input."))
    {
        _sides.Arity = ArgumentArity.ZeroOrOne;
        Add(_sides);
    }

    protected override void Run(CommandRun job)
    {
        SignalArray a = Read(job, ReadMode.Matrix);
        SignalArray? b = job.Get(_sides) is string path ? job.Read(path, CommonOptions(job, ReadMode.RightHandSides, a)) : null;
        (long[] shape, int sideCount) = Fit(a, b);
        var systems = new Systems(a.ToArray().Numbers, b?.ToArray().Numbers, (int)a.Shape[^2], sideCount);
        var options = new LinearOptions { Device = job.Device, ExpectedCalls = 1 };
        (double[] solutions, SolveStatus[] statuses, Device device) = job.IsSingle
            ? systems.Solve(LinearPlan.ForSingle(systems.Order, sideCount, options))
            : systems.Solve(LinearPlan.ForDouble(systems.Order, sideCount, options));

        int[] failures = [.. Enumerable.Range(0, statuses.Length).Where(index => statuses[index] != SolveStatus.Solved)];
        string Cause(int index) => statuses[index] == SolveStatus.Singular ? "singular" : "not finite";
        string named = string.Join(' ', failures.Take(MostNamed).Select(index => $"The system{(a.Shape.Length == 3 ? $" at index {index}" : "")} is {Cause(index)}."));
        if (failures.Length == statuses.Length)
        {
            throw new InvalidDataException($"{named} {(statuses.Length == 1 ? "It has no single, finite solution." : "None was solved.")}");
        }

        if (failures.Length > 0)
        {
            job.Warn($"{failures.Length} of {statuses.Length} systems failed, and their solutions are NaN. {named}");
        }

        (double residual, double backward) = systems.Check(solutions, statuses);
        job.Describe(json =>
        {
            (json["residual"], json["backwardError"]) = (double.IsFinite(residual) ? residual : null, double.IsFinite(backward) ? backward : null);
            json["failures"] = new JsonArray([.. failures.Select(index => new JsonObject { ["index"] = index, ["status"] = Cause(index) })]);
        });
        job.Deliver(new NumericArray(Array.ConvertAll(shape, size => (int)size), solutions, IsComplex: false), new ResultMetadata(new Coordinate("index")));
        job.Finish($"Largest residual |A X - B|: {residual:G3}, backward error {backward:G3}", device);
    }

    /// <summary>The solutions' shape, which is that of B, and the columns of B. A vector may lie either way.</summary>
    private static (long[] Shape, int SideCount) Fit(SignalArray a, SignalArray? b)
    {
        if (a.IsComplex || b?.IsComplex == true || a.Shape.Length is not (2 or 3))
        {
            throw new InvalidDataException($"A must be a real matrix or a 3-D batch of them, and B real. A has {a.Description}{(b is null ? "" : $" and B has {b.Description}")}.");
        }

        (long[] vector, long order, string size) = (a.Shape[..^1], a.Shape[^2], string.Join(" x ", a.Shape));
        return b switch
        {
            null when a.Length == order + 1 => (vector, 1),
            null => throw new InvalidDataException($"A is {size}. With its right-hand side as the last column, it must be {order} x {order + 1}. Or give B as a second file."),
            _ when a.Length == order && (b.Shape.SequenceEqual(vector) || (a.Shape.Length == 2 && b.Shape is [1, _] && b.Length == order && order > 1)) => (vector, 1),
            _ when a.Length == order && b.Shape.AsSpan(..^1).SequenceEqual(vector) => (b.Length == 1 && b.Source.Length > 0 ? vector : b.Shape, (int)b.Length),
            _ => throw new InvalidDataException($"A is {size} and B is {string.Join(" x ", b.Shape)}. A must be square, and B must have as many rows{(a.Shape.Length == 3 ? " for each matrix" : "")}."),
        };
    }
}
