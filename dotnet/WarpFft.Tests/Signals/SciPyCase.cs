using System.Text.Json;

namespace WarpFft.Tests.Signals;

/// <summary>A line of <c>scipy-cases.jsonl</c>. The script that wrote it explains the fingerprints.</summary>
internal sealed record SciPyCase(string Operation, int Length)
{
    public static IReadOnlyList<SciPyCase> All { get; } =
    [
        .. File.ReadLines(Path.Combine(AppContext.BaseDirectory, "Signals", "scipy-cases.jsonl")).Skip(1)
            .Select(line => JsonSerializer.Deserialize<SciPyCase>(line, JsonSerializerOptions.Web)! with { Text = line.Split("\"values\"")[0] }),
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

    public static double[] Noise(long count, int seed)
    {
        double[] numbers = new double[count];
        for (int index = 0; index < count; index++)
        {
            ulong bits = ((ulong)index + ((ulong)seed << 32)) * 0x9E3779B97F4A7C15;
            bits = (bits ^ (bits >> 31)) * 0xBF58476D1CE4E5B9;
            bits = (bits ^ (bits >> 31)) * 0xBF58476D1CE4E5B9;
            numbers[index] = Math.ScaleB(bits >> 44, -20) - 0.25;
        }

        return numbers;
    }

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
            _ => WarpFft.Window.FromWeights([.. Noise(Segment ?? Length, 4).Select(weight => weight + 0.5)]),
        };
        return Symmetric ? shape?.Symmetric : shape;
    }

    /// <summary>Fails unless the relative L2 error that the fingerprint shows is within the tolerance.</summary>
    public void Verify(double[]? fingerprint, double[] numbers, double tolerance, string label)
    {
        Assert.True(fingerprint?[0] == numbers.Length, $"{label}: {numbers.Length} numbers in place of {fingerprint?[0]} for {Text}");
        double[] sums = fingerprint![2..];
        double error = Math.Sqrt(sums.Select((sum, row) => Math.Pow(SignedSum(numbers, 10 + row) - sum, 2)).Average());
        Assert.True(error <= (tolerance * fingerprint[1]) + 1e-16, $"{label}: an error of {error / fingerprint[1]:G3} for {Text}");
    }

    /// <summary>With Kahan's compensation.</summary>
    private static double SignedSum(double[] numbers, int seed)
    {
        (double sum, double lost) = (0, 0);
        foreach ((double number, double sign) in numbers.Zip(Noise(numbers.Length, seed)))
        {
            double term = (sign < 0.25 ? -number : number) - lost, next = sum + term;
            (sum, lost) = (next, next - sum - term);
        }

        return sum;
    }
}
