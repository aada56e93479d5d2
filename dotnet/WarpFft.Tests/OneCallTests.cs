namespace WarpFft.Tests;

/// <summary>Each overload of <see cref="Fft"/>, on a spectrum that both precisions hold exactly.</summary>
public class OneCallTests
{
    private static readonly double[] s_samples = [5, 7, 9, 15, 1, 0, 0, 0];
    private static readonly Complex[] s_bins = [36, new(-4, 8), -8, new(-4, -8), 1, 1, 1, 1];
    private static readonly Complex[] s_halfBins = [36, new(-4, 8), -8, 1, 1, 1];

    private delegate void SpanWriter<T>(Span<T> destination);

    [Theory]
    [MemberData(nameof(Targets.All), MemberType = typeof(Targets))]
    public void DoublePrecisionOverloadsGiveTheKnownResults(Target target)
    {
        FftOptions options = target.Options();
        Complex[] points = [.. s_samples.Select(sample => (Complex)sample)];
        Assert.Equal(s_bins[..4], Fft.Forward(points.AsSpan(..4), options));
        Assert.Equal(points[..4], Fft.Inverse(s_bins.AsSpan(..4), options));
        Assert.Equal(s_halfBins[..3], Fft.ForwardReal(s_samples.AsSpan(..4), options));
        Assert.Equal(s_samples[..4], Fft.InverseReal(s_halfBins.AsSpan(..3), 4, options));
        AssertWrites(s_bins[..4], to => Fft.Forward(points.AsSpan(..4), to, options));
        AssertWrites(points[..4], to => Fft.Inverse(s_bins.AsSpan(..4), to, options));
        AssertWrites(s_halfBins[..3], to => Fft.ForwardReal(s_samples.AsSpan(..4), to, options));
        AssertWrites(s_samples[..4], to => Fft.InverseReal(s_halfBins.AsSpan(..3), to, options));
        AssertWrites(s_bins, to => Fft.ForwardRows(points, 4, to, options));
        AssertWrites(points, to => Fft.InverseRows(s_bins, 4, to, options));
        AssertWrites(s_halfBins, to => Fft.ForwardRealRows(s_samples, 4, to, options));
        AssertWrites(s_samples, to => Fft.InverseRealRows(s_halfBins, 4, to, options));
    }

    [Theory]
    [MemberData(nameof(Targets.All), MemberType = typeof(Targets))]
    public void SinglePrecisionOverloadsGiveTheKnownResults(Target target)
    {
        FftOptions options = target.Options();
        float[] samples = [.. s_samples.Select(sample => (float)sample)];
        ComplexF[] points = [.. samples.Select(sample => (ComplexF)sample)];
        ComplexF[] bins = [.. s_bins.Select(bin => (ComplexF)bin)];
        ComplexF[] halfBins = [.. s_halfBins.Select(bin => (ComplexF)bin)];
        Assert.Equal(bins[..4], Fft.Forward(points.AsSpan(..4), options));
        Assert.Equal(points[..4], Fft.Inverse(bins.AsSpan(..4), options));
        Assert.Equal(halfBins[..3], Fft.ForwardReal(samples.AsSpan(..4), options));
        Assert.Equal(samples[..4], Fft.InverseReal(halfBins.AsSpan(..3), 4, options));
        AssertWrites(bins[..4], to => Fft.Forward(points.AsSpan(..4), to, options));
        AssertWrites(points[..4], to => Fft.Inverse(bins.AsSpan(..4), to, options));
        AssertWrites(halfBins[..3], to => Fft.ForwardReal(samples.AsSpan(..4), to, options));
        AssertWrites(samples[..4], to => Fft.InverseReal(halfBins.AsSpan(..3), to, options));
        AssertWrites(bins, to => Fft.ForwardRows(points, 4, to, options));
        AssertWrites(points, to => Fft.InverseRows(bins, 4, to, options));
        AssertWrites(halfBins, to => Fft.ForwardRealRows(samples, 4, to, options));
        AssertWrites(samples, to => Fft.InverseRealRows(halfBins, 4, to, options));
    }

    [Fact]
    public void CachedPlansDoNotMixUpNormsAndSurviveClearing()
    {
        Complex[] data = [5, 7, 9, 15];
        Assert.Equal(18, Fft.Forward(data, new FftOptions { Norm = FftNorm.Ortho })[0]);
        Assert.Equal(36, Fft.Forward(data)[0]);
        Fft.ClearCache();
        Fft.Forward(data, data);
        Assert.Equal(s_bins[..4], data);
    }

    private static void AssertWrites<T>(T[] expected, SpanWriter<T> write)
    {
        var destination = new T[expected.Length];
        write(destination);
        Assert.Equal(expected, destination);
    }
}
