using System.CommandLine;
using WarpFft.Tool.Cli;
using WarpFft.Tool.Data;
using WarpFft.Tool.Formats;
using static WarpFft.Tool.Cli.OptionFactory;

namespace WarpFft.Tool.Commands;

internal sealed class SolveCommand : ComputeCommand
{
    private const int MaxNamedFailures = 10;

    private readonly Argument<string> _matrix = FileArgument(
        "A", "A Matrix Market file, a table or a .npy file. A 3-D array is a batch. A dash is standard input.");

    private readonly Argument<string> _rightHandSides = FileArgument(
        "B",
        "The right-hand sides: a vector, or a column for each. Without it, A's last column is the right-hand side.");

    public SolveCommand(Terminal terminal)
        : base(
            "solve",
            "Solve A X = B by LU with partial pivoting, and print the residual and the condition.",
            "a.mtx b.csv -o x.csv",
            ExtraOutputs.None,
            terminal)
    {
        _rightHandSides.Arity = ArgumentArity.ZeroOrOne;
        Add(_matrix);
        Add(_rightHandSides);
        InputOptions.AddTo(this, readsSignals: false);
    }

    protected override void Run(CommandRun run)
    {
        SignalArray a = run.Open(run.Get(_matrix), InputOptions.ForFirstFile(run.Parsed, ReadMode.Matrix)).Select();
        ReportInput(run, a);
        SignalArray? b = run.Get(_rightHandSides) is string path
            ? run.Open(path, InputOptions.ForSecondFile(run.Parsed, ReadMode.RightHandSides, a)).Select()
            : null;
        long[] shape = GetSolutionShape(a, b);
        long order = a.Shape[^2];
        new MemoryEstimate(run)
            .AddArray(a.Shape, isComplex: false)
            .AddArray(b?.Shape ?? [1], isComplex: false)
            .AddArray(shape, isComplex: false)
            .AddScratch((double)order * a.Length, a.Rows / order)
            .Require($"Solving for a matrix of {a.Description}", "Solve a smaller batch, or use --precision single.");
        ResultWriter output = run.StartResult(shape, isComplex: false, new ResultMetadata(new Coordinate("index")));

        int columns = shape.Length == a.Shape.Length ? (int)shape[^1] : 1;
        var systems = new LinearSystems(a.ToArray().Numbers, b?.ToArray().Numbers, (int)order, columns);
        var options = new LinearOptions { Device = run.Device, ExpectedCalls = 1 };
        SolveResult result = run.IsSingle
            ? systems.Solve(LinearPlan.ForSingle(systems.Order, columns, options))
            : systems.Solve(LinearPlan.ForDouble(systems.Order, columns, options));
        ReportFailures(run, systems, result, isBatch: a.Shape.Length == 3);
        SolveAccuracy accuracy = systems.MeasureAccuracy(result);
        double worstCondition =
            result.ReciprocalConditions.Where((_, index) => result.Statuses[index] == SolveStatus.Solved).Min();
        run.AddToReport(json =>
        {
            json.WriteNumberOrNull("residual", accuracy.Residual);
            json.WriteNumberOrNull("backwardError", accuracy.BackwardError);
            json.WriteNumberOrNull("reciprocalCondition", worstCondition);
        });
        output.Write(result.Solutions);
        run.Finish(
            $"Largest residual |A X - B|: {accuracy.Residual:G3}, backward error {accuracy.BackwardError:G3}, "
                + $"reciprocal condition number {worstCondition:G3}",
            result.Device);
    }

    /// <summary>Fails the run if a solution overflowed or none was found, and warns of any other failure.</summary>
    private static void ReportFailures(CommandRun run, LinearSystems systems, SolveResult result, bool isBatch)
    {
        SolveStatus[] statuses = result.Statuses;
        int[] failures =
            [.. Enumerable.Range(0, statuses.Length).Where(index => statuses[index] != SolveStatus.Solved)];
        if (failures.Any(index => statuses[index] == SolveStatus.NotFinite && systems.IsFinite(index)))
        {
            throw OverflowGuard.Overflow(run.IsSingle);
        }

        string GetCause(int index) => statuses[index] == SolveStatus.Singular ? "singular" : "not finite";
        string Describe(int index)
        {
            string subject = isBatch ? $"The system at index {index}" : "The system";
            return statuses[index] == SolveStatus.Singular
                ? $"{subject} is singular in {(run.IsSingle ? "single" : "double")} precision: "
                    + $"its reciprocal condition number is {result.ReciprocalConditions[index]:G2}."
                : $"{subject} is not finite.";
        }

        string causes = string.Join(' ', failures.Take(MaxNamedFailures).Select(Describe));
        if (failures.Length == statuses.Length)
        {
            throw new InvalidDataException(
                $"{causes} {(statuses.Length == 1 ? "It was not solved." : "None was solved.")}");
        }

        if (failures.Length > 0)
        {
            run.Guard.AllowsNaN = true;
            run.Warn($"{failures.Length} of {statuses.Length} systems failed, and their solutions are NaN. {causes}");
        }

        run.AddToReport(json => json.WriteObjects("failures", failures, index =>
        {
            json.WriteNumber("index", index);
            json.WriteString("status", GetCause(index));
        }));
    }

    /// <summary>The shape of X, which is that of B. A vector may be stored as a row or as a column.</summary>
    private static long[] GetSolutionShape(SignalArray a, SignalArray? b)
    {
        if (a.IsComplex || b?.IsComplex == true || a.Shape.Length is not (2 or 3))
        {
            throw new InvalidDataException(
                "A must be a real matrix or a 3-D batch of them, and B must be real. "
                + $"A has {a.Description}{(b is null ? "" : $" and B has {b.Description}")}.");
        }

        long[] vector = a.Shape[..^1];
        long order = a.Shape[^2];
        string size = string.Join(" x ", a.Shape);
        if (b is null)
        {
            return a.Length == order + 1 ? vector : throw new InvalidDataException(
                $"A is {size}. With its right-hand side as the last column, it must be {order} x {order + 1}. "
                + "Or give B as a second file.");
        }

        bool isRowVector = a.Shape.Length == 2 && b.Shape is [1, > 1] && b.Length == order;
        if (a.Length == order && (b.Shape.SequenceEqual(vector) || isRowVector))
        {
            return vector;
        }

        if (a.Length == order && b.Shape.AsSpan(..^1).SequenceEqual(vector))
        {
            // A table cannot tell a vector from a matrix of one column.
            bool isTableColumn = b.Length == 1 && b.IsTable;
            return isTableColumn ? vector : b.Shape;
        }

        throw new InvalidDataException(
            $"A is {size} and B is {string.Join(" x ", b.Shape)}. A must be square, and B must have as many rows"
            + $"{(a.Shape.Length == 3 ? " for each matrix" : "")}.");
    }
}
