using System.Text.Json;

namespace WarpFft.Tests.Signals;

/// <summary>A line of <c>scipy-cases.jsonl</c>.</summary>
internal sealed record SciPyCase(string Operation, int Length)
{
    public static IReadOnlyList<SciPyCase> All { get; } =
    [
        .. File.ReadLines(Path.Combine(AppContext.BaseDirectory, "Signals", "scipy-cases.jsonl")).Skip(1)
            .Select(Parse),
    ];

    public string Text { get; init; } = "";

    public bool Complex { get; init; }

    public int Channels { get; init; } = 1;

    public int? Rows { get; init; }

    public int? Segment { get; init; }

    public int? Overlap { get; init; }

    public int? Transform { get; init; }

    public double Rate { get; init; } = 1;

    public JsonElement[]? Window { get; init; }

    public bool Symmetric { get; init; }

    public bool? Detrend { get; init; }

    public string? Scaling { get; init; }

    public int[] Filter { get; init; } = [];

    public string Mode { get; init; } = "full";

    public double[] Values { get; init; } = [];

    public double[]? Frequencies { get; init; }

    public double[]? Times { get; init; }

    public Window? GetWindow()
    {
        Window? shape = Window?[0].GetString() switch
        {
            null => null,
            "boxcar" => WarpFft.Window.Rectangular,
            "hann" => WarpFft.Window.Hann,
            "hamming" => WarpFft.Window.Hamming,
            "blackman" => WarpFft.Window.Blackman,
            "blackmanharris" => WarpFft.Window.BlackmanHarris,
            "flattop" => WarpFft.Window.FlatTop,
            "bartlett" => WarpFft.Window.Bartlett,
            "tukey" => WarpFft.Window.Tukey(Window![1].GetDouble()),
            "kaiser" => WarpFft.Window.Kaiser(Window![1].GetDouble()),
            "gaussian" => WarpFft.Window.Gaussian(Window![1].GetDouble()),
            _ =>
                WarpFft.Window.FromWeights([.. Fingerprint.Noise(Segment ?? Length, 4).Select(weight => weight + 0.5)]),
        };
        return Symmetric ? shape?.Symmetric : shape;
    }

    public override string ToString() => Text;

    private static SciPyCase Parse(string line) =>
        JsonSerializer.Deserialize<SciPyCase>(line, JsonSerializerOptions.Web)! with
        {
            Text = line.Split("\"values\"")[0],
        };
}
