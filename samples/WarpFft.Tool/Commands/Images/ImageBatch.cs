using WarpFft.Tool.Cli;
using WarpFft.Tool.Data;

namespace WarpFft.Tool.Commands;

/// <summary>The images along an array's last axes, which a command reads and writes one at a time.</summary>
internal sealed class ImageBatch
{
    /// <summary>The numbers of spectra, sums and scratch that a plan keeps for each pixel.</summary>
    private const int ScratchPerPixel = 16;

    private readonly CommandRun _run;
    private readonly SignalArray _images;

    /// <summary>Takes images with as many axes as <paramref name="pattern"/>, which the command uses on each.</summary>
    public ImageBatch(CommandRun run, SignalArray images, SignalArray pattern, string patternNoun)
    {
        int rank = pattern.Shape.Length;
        string? fault = images.IsComplex || pattern.IsComplex ? "Both must be real."
            : rank > images.Shape.Length ? $"The {patternNoun} must have no more axes than the images."
            : rank > 3 ? $"The {patternNoun} must have 1 to 3 axes."
            : null;
        if (fault is not null)
        {
            throw new InvalidDataException(
                $"The {patternNoun} is {pattern.Description}, and the images are {images.Description}. {fault}");
        }

        _run = run;
        _images = images;
        Shape = images.GetImageShape(rank);
        LeadingShape = images.Shape[..^rank];
        Count = NumericArray.CheckCount(SignalArray.CountValues(LeadingShape));
        new MemoryEstimate(run)
            .AddArray(images.Shape[^rank..], isComplex: false)
            .AddArray(images.Shape[^rank..], isComplex: false)
            .AddArray(pattern.Shape, isComplex: false)
            .AddScratch(ScratchPerPixel * (double)Shape.PixelCount, 1)
            .Require($"An image of {Shape}", "Crop it, or use --precision single.");
        PatternShape = pattern.GetImageShape(rank);
    }

    public ImageShape Shape { get; }

    public ImageShape PatternShape { get; }

    /// <summary>The axes that count the images. A single image has none.</summary>
    public long[] LeadingShape { get; }

    public int Count { get; }

    /// <summary>The names of an image's axes.</summary>
    public string[] AxisNames => ((string[])["plane", "row", "column"])[^Shape.Dimensions.Count..];

    public TOptions CreateOptions<TOptions>()
        where TOptions : ExecutionOptions, new() => new() { Device = _run.Device, ExpectedCalls = Count };

    public static Span<T> ReadWhole<T>(SignalArray array)
        where T : unmanaged => new PlanBuffer<T>(array.ToArray().Numbers).ToElements();

    /// <summary>Passes on each image with its index.</summary>
    public void ForEach<T>(Action<int, T[]> consume)
        where T : unmanaged
    {
        var buffer = new PlanBuffer<T>(new double[Shape.PixelCount]);
        var pixels = new T[Shape.PixelCount];
        for (int index = 0; index < Count; index++)
        {
            _images.Read(GetTile(index, Shape.Dimensions), buffer.Numbers);
            buffer.ToElements().CopyTo(pixels);
            consume(index, pixels);
            _run.ShowProgress((index + 1.0) / Count);
        }
    }

    /// <summary>Starts a result with an image of those dimensions for each, and returns the way to write one.</summary>
    public Action<int, T[]> StartResult<T>(IReadOnlyList<int> dimensions)
        where T : unmanaged
    {
        ResultWriter result = _run.StartResult(
            [.. LeadingShape, .. dimensions], isComplex: false, ResultMetadata.ForSignal(_images), _images.AxisMove);
        var buffer = new PlanBuffer<T>(new double[dimensions.Aggregate((a, b) => a * b)]);
        return (index, pixels) =>
        {
            pixels.CopyTo(buffer.Elements);
            result.Write(GetTile(index, dimensions), buffer.ToNumbers(), TileOrder.RowMajor);
        };
    }

    /// <summary>Prints a CSV table with a line for each image, unless the run gives a JSON report.</summary>
    public void PrintTable(IEnumerable<string> names, IEnumerable<double[]> lines)
    {
        if (_run.Report is null)
        {
            bool isStack = LeadingShape.Length > 0;
            _run.Terminal.Output.Write($"{(isStack ? "frame," : "")}{string.Join(',', names)}\n");
            foreach ((int index, double[] values) in lines.Index())
            {
                _run.Terminal.Output.Write($"{(isStack ? $"{index}," : "")}{string.Join(',', values)}\n");
            }
        }
    }

    private static Tile GetTile(int index, IReadOnlyList<int> dimensions)
    {
        int rows = dimensions.SkipLast(1).Aggregate(1, (a, b) => a * b);
        return new Tile((long)index * rows, rows, 0, dimensions[^1]);
    }
}
