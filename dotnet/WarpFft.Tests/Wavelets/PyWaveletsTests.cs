namespace WarpFft.Tests.Wavelets;

/// <summary>
/// Wavelet operations against PyWavelets and scikit-image, to 1e-12 in double precision and 1e-5 in single.
/// </summary>
public class PyWaveletsTests
{
    private static readonly PyWaveletsCase[] s_shapes = [.. PyWaveletsCase.All.Where(testCase => testCase.Length > 0)];

    [Fact]
    public void TheWaveletNamesMatchPyWavelets() =>
        Assert.Equal(
            PyWaveletsCase.All.Where(testCase => testCase.Lengths.Length > 0)
                .Select(testCase => testCase.Wavelet)
                .Order(),
            Wavelet.Names.Order());

    [Theory]
    [MemberData(nameof(Targets.Devices), MemberType = typeof(Targets))]
    public void EveryWaveletAndModeMatchesOnOddAndShortSignals(Target target)
    {
        Device device = target.GetDevice();
        Sweep.Run(PyWaveletsCase.All.SelectMany(testCase => testCase.Expand()), testCase =>
            testCase.Verify(device, isDouble: true, usesBuffers: false));
    }

    [Theory]
    [InlineData(Target.Cpu, true)]
    [InlineData(Target.Cpu, false)]
    [InlineData(Target.Gpu, true)]
    [InlineData(Target.Gpu, false)]
    public void LongSignalsImagesAndDenoisingMatch(Target target, bool isDouble)
    {
        Device device = target.GetDevice();
        Sweep.Run(
            from testCase in s_shapes
            from usesBuffers in (bool[])[false, true]
            select (Case: testCase, UsesBuffers: usesBuffers),
            run => run.Case.Verify(device, isDouble, run.UsesBuffers));
    }

    [Theory]
    [MemberData(nameof(TestDevices.Gpus), MemberType = typeof(TestDevices))]
    [Trait("Sanitize", "yes")]
    public void ASampleOfCasesMatchesOnTheMockAndOnAGpu(TestDevice testDevice) =>
        testDevice.Run(device => Sweep.Run(
            s_shapes.Where((_, index) => index % 4 == 0).Index(),
            run => run.Item.Verify(device, run.Index % 2 == 0, run.Index % 3 == 0)));

    [Theory]
    [MemberData(nameof(Targets.Devices), MemberType = typeof(Targets))]
    public void AnElectrocardiogramMatchesAndRoundTrips(Target target)
    {
        double[] ecg = Tool.ToolTest.Load(SharedData.File("signals/ecg.npy")).Numbers;
        foreach ((string mode, double[][] fingerprints) in PyWaveletsCase.All[0].Modes)
        {
            foreach ((string name, double[] fingerprint) in ((string[])["db4", "sym8"]).Zip(fingerprints))
            {
                Decomposition<double> bands = Wavelet.Decompose(
                    ecg,
                    name,
                    new() { Device = target.GetDevice(), Mode = Enum.Parse<WaveletMode>(mode, ignoreCase: true) });
                Fingerprint.Verify(fingerprint, bands.Values, 1e-12, $"{name} {mode}");
                Assert.InRange(Fixture.Distance(ecg, bands.Reconstruct()), 0, 1e-10);
            }
        }
    }
}
