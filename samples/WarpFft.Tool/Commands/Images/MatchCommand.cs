using System.Text.Json;
using WarpFft.Tool.Cli;
using WarpFft.Tool.Data;
using static WarpFft.Tool.Cli.OptionFactory;

namespace WarpFft.Tool.Commands;

internal sealed class MatchCommand(Terminal terminal)
    : ImagePairCommand(
        "match",
        "Find the best place of a template in each image. The output has the score of every place.",
        "board.png pad.png -o scores.tif",
        FileArgument("IMAGE", "An image or a volume, or a stack of them."),
        FileArgument("TEMPLATE", "The pattern to look for."),
        terminal)
{
    protected override void Run<T>(CommandRun run, ImagePlanner<T, T> planner, SignalArray image, SignalArray template)
    {
        var images = new ImageBatch(run, run.Guard.Watch(image, run.Warn), template, "template");
        Span<T> pattern = ImageBatch.ReadWhole<T>(template);
        ExecutionOptions options = images.CreateOptions<ExecutionOptions>();
        using ImagePlan<T, TemplateMatch> plan =
            planner.FindTemplate(images.Shape, pattern, images.PatternShape, options);
        using ImagePlan<T, T>? map =
            run.Output is null ? null : planner.MatchTemplate(images.Shape, pattern, images.PatternShape, options);
        Action<int, T[]>? write = map is null ? null : images.StartResult<T>(map.OutputDimensions);
        var scores = new T[map?.OutputLength ?? 0];
        var matches = new TemplateMatch[images.Count];
        images.ForEach<T>((index, pixels) =>
        {
            plan.Run(pixels, matches.AsSpan(index, 1));
            map?.Run(pixels, scores);
            write?.Invoke(index, scores);
        });

        string[] names = [.. images.AxisNames, "score"];
        double[] Values(TemplateMatch match) => double.IsNaN(match.Score)
            ? [.. names.Select(_ => double.NaN)]
            : new[] { match.Plane, match.Row, match.Column, match.Score }[^names.Length..];
        void WriteMatch(Utf8JsonWriter json, TemplateMatch match)
        {
            foreach ((string name, double value) in names.Zip(Values(match)))
            {
                json.WriteNumberOrNull(name, value);
            }
        }

        images.PrintTable(names, matches.Select(Values));
        run.AddToReport(json =>
        {
            if (images.LeadingShape.Length == 0)
            {
                WriteMatch(json, matches[0]);
                return;
            }

            json.WriteObjects("matches", matches, match => WriteMatch(json, match));
        });
        run.Finish($"Searched {image.Description}", plan.Device);
    }
}
