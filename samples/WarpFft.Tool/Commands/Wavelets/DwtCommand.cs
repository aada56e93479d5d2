using WarpFft.Tool.Cli;
using WarpFft.Tool.Data;
using WarpFft.Tool.Plots;

namespace WarpFft.Tool.Commands;

internal sealed class DwtCommand(Terminal terminal) : WaveletCommand(
    "dwt",
    "The wavelet coefficients of each row or channel, concatenated in wavedec's order.",
    "scope.csv --wavelet sym5 --levels 4 --plot levels.svg",
    ExtraOutputs.None,
    terminal)
{
    protected override List<WaveletPanel> Apply<T>(CommandRun run, WaveletPlan<T> plan, SignalArray input)
    {
        WaveletLayout layout = plan.Layout;
        List<NamedBand> bands = NameBands(layout);
        string FormatPosition(long index)
        {
            NamedBand band = bands.FindLast(each => each.Band.Start <= index)!;
            return $"{band.Name},{index - band.Band.Start}";
        }

        long[] shape = [.. input.Shape[..^(layout.IsImage ? 2 : 1)], layout.CoefficientCount];
        RequireMemory(run, layout, input, shape, scratchPerSample: 0.75);
        var metadata = new ResultMetadata(new Coordinate("band,index", FormatPosition));
        ResultWriter result = run.StartResult(shape, isComplex: false, metadata, input.AxisMove);
        var output = new PlanBuffer<T>(new double[(long)SignalArray.CountValues(shape)]);
        plan.Forward(new PlanBuffer<T>(input.ToArray().Numbers).ToElements(), output.Elements);
        result.Write(output.ToNumbers());

        string FormatSize(WaveletBand band) => layout.IsImage ? $"{band.Rows} x {band.Columns}" : $"{band.Columns}";
        IEnumerable<string> sizes = bands.Select(each => $"{each.Name} {FormatSize(each.Band)}");
        run.Terminal.WriteMessage($"Bands: {string.Join(", ", sizes)}");
        run.AddToReport(json => json.WriteObjects("bands", bands, each =>
        {
            json.WriteString("name", each.Name);
            json.WriteNumber("start", each.Band.Start);
            json.WriteNumber("rows", each.Band.Rows);
            json.WriteNumber("columns", each.Band.Columns);
        }));
        return bands.ConvertAll(each =>
            new WaveletPanel(each.Name, new(output.Numbers, (int)each.Band.Start, (int)each.Band.Length)));
    }

    /// <summary>The bands in their stored order, with PyWavelets' names.</summary>
    private static List<NamedBand> NameBands(WaveletLayout layout)
    {
        string orientations = layout.IsImage ? "HVD" : "D";
        List<NamedBand> bands = [new($"cA{layout.Levels}", layout.Approximation)];
        for (int level = layout.Levels; level >= 1; level--)
        {
            foreach ((int orientation, char letter) in orientations.Index())
            {
                bands.Add(new($"c{letter}{level}", layout.GetDetail(level, (WaveletOrientation)orientation)));
            }
        }

        return bands;
    }

    private sealed record NamedBand(string Name, WaveletBand Band);
}
