namespace WarpFft.Tests.Manual;

/// <summary>Runs the snippets of the page on pipelines, and the README's.</summary>
public class PipelineTests
{
    [Theory]
    [MemberData(nameof(TestDevices.All), MemberType = typeof(TestDevices))]
    public void AnImpulseGivesAFlatLine(TestDevice testDevice) => testDevice.Run(device =>
    {
        float[] background = [.. Enumerable.Repeat(7f, 2048)];
        float[] window = [.. Enumerable.Repeat(0.5f, 2048)];
        ushort[] lines = [207, .. Enumerable.Repeat((ushort)7, 2047)];
        byte[] pixels = new byte[1024];

        var builder = new PipelineBuilder();
        ArrayNode raw = builder.Input<ushort>(2048);   // the dimensions of one item
        ScalarParameter gain = builder.Parameter(20f);
        ArrayNode line = (raw.Cast<float>() - builder.Constant(background)) * builder.Constant(window);
        ArrayNode level = line.ForwardReal().Slice(axis: -1, start: 0, count: 1024).AbsSquared().Log10() * gain;

        using Pipeline<ushort, byte> pipeline =
            builder.Build<ushort, byte>(level.Cast<byte>(), new ExecutionOptions { Device = device });
        pipeline.Run(lines, pixels);                   // spans or device buffers, with any number of items
        pipeline.Set(gain, 25f);                       // nothing is compiled again

        Assert.Equal([80], pixels.Distinct());
        pipeline.Run(lines, pixels);
        Assert.Equal([100], pixels.Distinct());
    });

    [Fact]
    public void ThePeakOfAPhaseCorrelationIsTheShift()
    {
        byte[] moved = [.. Fingerprint.Noise(64 * 64, 1).Select(value => (byte)(200 * (value + 0.25)))];
        byte[] references = [.. moved[^(3 * 64)..], .. moved[..^(3 * 64)]];
        int[] peaks = new int[1];
        var spectra = new ComplexF[64 * 33];
        float[] heights = new float[1];
        var builder = new PipelineBuilder();

        ArrayNode a = builder.Input<byte>(64, 64).Cast<float>();
        ArrayNode b = builder.Input<byte>(64, 64).Cast<float>();
        ArrayNode cross = a.ForwardReal(0, 1) * b.ForwardReal(0, 1).Conjugate();
        ArrayNode correlation = (cross / (cross.Abs() + 1e-20f)).InverseReal(64, 0, 1);
        using Pipeline<byte, byte, int> register = builder.Build<byte, byte, int>(correlation.ArgMax(0, 1));
        register.Run(references, moved, peaks);

        using Pipeline debug = builder.Build(new[] { cross, correlation.Max(0, 1) });
        debug.Run(new PipelineArrays().Add(references).Add(moved).Add(spectra).Add(heights));

        Assert.Equal(3 * 64, peaks[0]);
        Assert.Equal(1, heights[0], 1e-5);
        Assert.Equal(1, spectra[0].Real / Math.Pow(moved.Sum(pixel => pixel), 2), 1e-5);
    }

    [Fact]
    public void WelchsSumCountsEveryWholeFrame()
    {
        float[] window = [.. Enumerable.Repeat(1f / 1024, 1024)];
        var builder = new PipelineBuilder();

        ArrayNode frame = builder.Input<float>(new FftLayout { Distance = 256 }, 1024);
        ArrayNode total = (frame * builder.Constant(window)).ForwardReal().AbsSquared().SumItems();

        using Pipeline<float, float> welch = builder.Build<float, float>(total);
        float[] sums = new float[513];
        welch.Run([.. Enumerable.Repeat(1f, 2300)], sums);
        Assert.Equal(5, sums[0], 1e-5);
    }

    [Fact]
    public void TheLowPassFilterLeavesTheLowTone()
    {
        static float Tone(int bin, int n) => float.SinPi(2f * (bin * n % 4096) / 4096);
        float[] signal = [.. Enumerable.Range(0, 2 * 4096).Select(n => Tone(99, n) + Tone(100, n))];
        var builder = new PipelineBuilder();

        ArrayNode bins = builder.Input<float>(4096).ForwardReal();
        ArrayNode low = ArrayNode.Where(builder.Range(2049) < 100, bins, 0).InverseReal(4096);
        using Pipeline<float, float> lowPass = builder.Build<float, float>(low);
        lowPass.Run(signal, signal);

        Assert.All(signal, (sample, n) => Assert.Equal(Tone(99, n), sample, 1e-5));
    }

    [Fact]
    public void TheReadmesPipelineFindsTheStrongestBin()
    {
        short[] samples = [.. Enumerable.Range(0, 1024).Select(n => (short)(500 + (100 * double.SinPi(n / 8.0))))];
        int[] strongestBins = new int[1];

        var builder = new PipelineBuilder();
        ArrayNode frame = builder.Input<short>(1024).Cast<float>();
        using var pipeline = builder.Build<short, int>((frame - frame.Mean()).ForwardReal().Abs().ArgMax());
        pipeline.Run(samples, strongestBins);   // any number of frames

        Assert.Equal([64], strongestBins);
    }
}
