using System.Text.Json;

namespace WarpFft.Tests.Wavelets;

/// <summary>A line of <c>pywt-cases.jsonl</c>.</summary>
internal sealed record PyWaveletsCase
{
    public static IReadOnlyList<PyWaveletsCase> All { get; } =
    [
        .. File.ReadLines(Path.Combine(AppContext.BaseDirectory, "Wavelets", "pywt-cases.jsonl")).Skip(1)
            .Select(line => JsonSerializer.Deserialize<PyWaveletsCase>(line, JsonSerializerOptions.Web)!),
    ];

    public string Wavelet { get; init; } = "";

    public string Mode { get; init; } = "symmetric";

    public int Channels { get; init; } = 1;

    public int? Rows { get; init; }

    public int Length { get; init; }

    public int? Levels { get; init; }

    public string? Rule { get; init; }

    public string? Threshold { get; init; }

    public double[]? Forward { get; init; }

    public double[]? Inverse { get; init; }

    public double[]? Denoised { get; init; }

    public int[] Lengths { get; init; } = [];

    /// <summary>For each boundary mode, one fingerprint for each of <see cref="Lengths"/>.</summary>
    public Dictionary<string, double[][]> Modes { get; init; } = [];

    /// <summary>Returns one case for each boundary mode and length of this wavelet.</summary>
    public IEnumerable<PyWaveletsCase> Expand() =>
        Modes.SelectMany(mode => Lengths.Zip(mode.Value, (length, fingerprint) =>
            new PyWaveletsCase
            {
                Wavelet = Wavelet,
                Mode = mode.Key,
                Length = length,
                Levels = 2,
                Forward = fingerprint,
            }));

    public void Verify(Device device, bool isDouble, bool usesBuffers)
    {
        var options = new WaveletOptions
        {
            Device = device,
            Mode = Enum.Parse<WaveletMode>(Mode, ignoreCase: true),
            Levels = Levels,
        };
        double[] taps = Fingerprint.Noise(28, 5);
        Wavelet wavelet = Wavelet == "own"
            ? WarpFft.Wavelet.FromFilters(taps.AsSpan(0, 7), taps.AsSpan(7, 7), taps.AsSpan(14, 7), taps.AsSpan(21, 7))
            : Wavelet;
        if (isDouble)
        {
            Verify(
                Rows is int rows
                    ? WaveletPlan.ForDouble(rows, Length, wavelet, options)
                    : WaveletPlan.ForDouble(Length, wavelet, options),
                usesBuffers ? device : null,
                1e-12);
        }
        else
        {
            Verify(
                Rows is int rows
                    ? WaveletPlan.ForSingle(rows, Length, wavelet, options)
                    : WaveletPlan.ForSingle(Length, wavelet, options),
                usesBuffers ? device : null,
                1e-5);
        }
    }

    public override string ToString() =>
        $"{Wavelet} {Mode} {Rule} {Threshold} {Channels} x {Rows} x {Length}, {Levels} levels";

    private void Verify<T>(WaveletPlan<T> plan, Device? device, double tolerance)
        where T : unmanaged, IFloatingPointIeee754<T>
    {
        double[] Run(
            double[] values,
            long count,
            Action<Guarded<T>, Guarded<T>> onSpans,
            Action<DeviceBuffer<T>, DeviceBuffer<T>> onBuffers)
        {
            T[] input = Array.ConvertAll(values, T.CreateTruncating);
            using Guarded<T> from = new(input, device);
            using Guarded<T> to = new([.. Enumerable.Repeat(T.NaN, (int)count)], device);
            if (device is null)
            {
                onSpans(from, to);
            }
            else
            {
                onBuffers(from.Buffer!, to.Buffer!);
            }

            Assert.True(input.AsSpan().SequenceEqual(from.Read()), "The input changed.");
            return Array.ConvertAll(to.Read(), double.CreateTruncating);
        }

        double[] Decompose(double[] x) =>
            Run(
                x,
                Channels * plan.Layout.CoefficientCount,
                (a, b) => plan.Forward(a.Span, b.Span),
                (a, b) => plan.Forward(a, b));
        double[] Reconstruct(double[] c) =>
            Run(
                c,
                Channels * (Rows ?? 1) * Length,
                (a, b) => plan.Inverse(a.Span, b.Span),
                (a, b) => plan.Inverse(a, b));

        using (plan)
        {
            double[] samples = Fingerprint.Noise(Channels * (Rows ?? 1) * Length, 1);
            if (Rule is not null)
            {
                ThresholdMode mode = Enum.Parse<ThresholdMode>(Threshold!, ignoreCase: true);
                Thresholding rule = Rule == "bayes" ? Thresholding.Bayes(mode) : Thresholding.Universal(mode);
                double[] steps = [.. samples.Select((sample, index) => sample + (index / 37 % 3))];
                double[] bands = Decompose(steps);
                Fingerprint.Verify(
                    Denoised,
                    Run(
                        steps,
                        steps.Length,
                        (a, b) => plan.Denoise(a.Span, b.Span, rule),
                        (a, b) => plan.Denoise(a, b, rule)),
                    tolerance,
                    "denoised");
                bands = Run(
                    bands,
                    bands.Length,
                    (a, b) => plan.Threshold(a.Span, b.Span, rule),
                    (a, b) => plan.Threshold(a, b, rule));
                Fingerprint.Verify(Denoised, Reconstruct(bands), tolerance, "thresholded");
                return;
            }

            double[] coefficients = Decompose(samples);
            Fingerprint.Verify(Forward, coefficients, tolerance, "forward");
            if (Inverse is null)
            {
                // The symlets' published taps are accurate to 1e-11, and the extrapolating modes make the coefficients
                // large.
                Assert.InRange(
                    Fixture.Distance(samples, Reconstruct(coefficients)),
                    0,
                    Math.Max(1e-10, tolerance) * Math.Max(1, coefficients.Max(Math.Abs)));
            }
            else
            {
                double[] perChannel = Fingerprint.Noise(plan.Layout.CoefficientCount, 2);
                Fingerprint.Verify(
                    Inverse,
                    Reconstruct([.. Enumerable.Repeat(perChannel, Channels).SelectMany(channel => channel)]),
                    tolerance,
                    "inverse");
            }
        }
    }
}
