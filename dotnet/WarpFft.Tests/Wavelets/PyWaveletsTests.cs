namespace WarpFft.Tests.Wavelets;

/// <summary>Against PyWavelets and scikit-image, to 1e-12 in double precision and 1e-5 in single.</summary>
public class PyWaveletsTests
{
    private static readonly PyWaveletsCase[] s_shapes = [.. PyWaveletsCase.All.Where(job => job.Length > 0)];

    [Fact]
    public void TheCatalogueIsTheirs() =>
        Assert.Equal(
            PyWaveletsCase.All.Where(job => job.Lengths.Length > 0).Select(job => job.Wavelet).Order(),
            Wavelet.Names.Order());

    [Theory]
    [MemberData(nameof(Targets.Devices), MemberType = typeof(Targets))]
    public void EveryWaveletInEveryModeOnOddAndShortSignals(Target target)
    {
        Device device = target.GetDevice();
        Sweep.Run(PyWaveletsCase.All.SelectMany(job => job.Expand()), job =>
            job.Verify(device, isDouble: true, usesBuffers: false));
    }

    [Theory]
    [InlineData(Target.Cpu, true)]
    [InlineData(Target.Cpu, false)]
    [InlineData(Target.Gpu, true)]
    [InlineData(Target.Gpu, false)]
    public void LongSignalsImagesAndDenoising(Target target, bool isDouble)
    {
        Device device = target.GetDevice();
        Sweep.Run(s_shapes.SelectMany(job => new[] { (job, false), (job, true) }), run =>
            run.job.Verify(device, isDouble, run.Item2));
    }

    [Theory]
    [InlineData(true)]
    [InlineData(false)]
    [Trait("Sanitize", "yes")]
    public void AFewOfEachOnTheMockOrAGpu(bool isMock) => MockDriver.RunOrUseGpu(isMock, device => Sweep.Run(
        s_shapes.Where((_, index) => index % 4 == 0).Index(),
        run => run.Item.Verify(device, run.Index % 2 == 0, run.Index % 3 == 0)));

    [Theory]
    [MemberData(nameof(Targets.Devices), MemberType = typeof(Targets))]
    public void AnElectrocardiogram(Target target)
    {
        double[] beats = Tool.ToolTest.Load(SharedData.File("signals/ecg.npy")).Numbers;
        foreach ((string mode, double[][] prints) in PyWaveletsCase.All[0].Modes)
        {
            foreach ((string name, double[] print) in ((string[])["db4", "sym8"]).Zip(prints))
            {
                Decomposition<double> bands = Wavelet.Decompose(
                    beats,
                    name,
                    new() { Device = target.GetDevice(), Mode = Enum.Parse<WaveletMode>(mode, ignoreCase: true) });
                Fingerprint.Verify(print, bands.Values, 1e-12, $"{name} {mode}");
                Assert.InRange(Fixture.Distance(beats, bands.Reconstruct()), 0, 1e-10);
            }
        }
    }
}
