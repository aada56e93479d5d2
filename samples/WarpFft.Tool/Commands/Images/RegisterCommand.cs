using System.CommandLine;
using System.Text.Json;
using WarpFft.Tool.Cli;
using WarpFft.Tool.Data;
using static WarpFft.Tool.Cli.OptionFactory;

namespace WarpFft.Tool.Commands;

internal sealed class RegisterCommand : ImagePairCommand
{
    private readonly Option<int?> _upsample =
        Positive<int>("--upsample", "N", "Refine each shift to 1/N of a pixel. [default: 1]");

    private readonly Option<string> _normalization = Choice(
        "--normalization",
        "Whether the spectra are whitened. For very noisy objects on an even background, try none.",
        "phase",
        "none");

    public RegisterCommand(Terminal terminal)
        : base(
            "register",
            "Find the shift that moves each frame onto a reference. The output has the aligned frames.",
            "first.png stack.tif --upsample 20 -o aligned.tif",
            FileArgument("REFERENCE", "An image or a volume."),
            FileArgument("MOVED", "One of the same size, or a stack of them."),
            terminal) => AddOptions(_upsample, _normalization);

    protected override void Run<T>(CommandRun run, ImagePlanner<T, T> planner, SignalArray reference, SignalArray moved)
    {
        var frames = new ImageBatch(run, run.Guard.Watch(moved, run.Warn), reference, "reference");
        if (!frames.Shape.Dimensions.SequenceEqual(frames.PatternShape.Dimensions))
        {
            throw new InvalidDataException(
                $"The images must have the same size, but the reference is {frames.PatternShape} and the moved one is "
                + $"{frames.Shape}.");
        }

        RegistrationOptions options = frames.CreateOptions<RegistrationOptions>();
        options.UpsampleFactor = run.Get(_upsample) ?? 1;
        options.IsWhitened = run.Get(_normalization) == "phase";
        Action<int, T[]>? write = run.Output is null ? null : frames.StartResult<T>(frames.Shape.Dimensions);
        using ImagePlan<T, ImageShift> plan =
            planner.Register(ImageBatch.ReadWhole<T>(reference), frames.Shape, options);
        using ShiftPlan<T, T>? alignment = write is null ? null : planner.Shift(frames.Shape, options);
        var shifts = new ImageShift[frames.Count];
        frames.ForEach<T>((index, pixels) =>
        {
            plan.Run(pixels, shifts.AsSpan(index, 1));
            alignment?.Run(pixels, shifts.AsSpan(index, 1), pixels);
            write?.Invoke(index, pixels);
        });

        double[] Distances(ImageShift shift) =>
            new[] { shift.Planes, shift.Rows, shift.Columns }[^frames.AxisNames.Length..];
        void WriteShift(Utf8JsonWriter json, ImageShift shift)
        {
            json.WriteStartArray();
            Array.ForEach(Distances(shift), json.WriteNumberOrNullValue);
            json.WriteEndArray();
        }

        frames.PrintTable(
            [.. frames.AxisNames.Select(axis => $"{axis}s"), "confidence"],
            shifts.Select(shift => (double[])[.. Distances(shift), shift.Confidence]));
        run.AddToReport(json =>
        {
            if (frames.LeadingShape.Length > 0)
            {
                json.WriteArray("shifts", shifts, shift => WriteShift(json, shift));
                json.WriteArray("confidences", shifts, shift => json.WriteNumberOrNullValue(shift.Confidence));
                return;
            }

            json.WritePropertyName("shift");
            WriteShift(json, shifts[0]);
            json.WriteNumberOrNull("confidence", shifts[0].Confidence);
        });
        run.Finish($"Registered {moved.Description}", plan.Device);
    }
}
