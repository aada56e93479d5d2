using System.IO.Compression;
using WarpFft.Tool.Formats.Npy;

namespace WarpFft.Tests;

/// <summary>The DCT and DST against other programs' results.</summary>
public class TrigonometricTests
{
    public static MatrixTheoryData<Target, string, int> Types =>
        new([Target.Cpu, Target.Gpu], ["dct", "dst"], [1, 2, 3, 4]);

    [Theory]
    [MemberData(nameof(Types))]
    public void ARampMatchesFftwAndRoundTrips(Target target, string name, int type)
    {
        FftOptions options = target.Options();
        using ZipArchive archive = ZipFile.OpenRead(SharedData.File("reference/fftw_single_ref.npz"));
        foreach (double size in Read(archive, "sizes"))
        {
            double[] ramp = [.. Enumerable.Range(0, (int)size).Select(index => (double)index)];
            double[] expected = Read(archive, $"{name}_{type}_{size}");
            float[] singles = Array.ConvertAll(ramp, value => (float)value);
            double[] bins = name == "dct" ? Dct.Forward(ramp, type, options) : Dst.Forward(ramp, type, options);
            float[] singleBins = name == "dct"
                ? Dct.Forward(singles, type, options)
                : Dst.Forward(singles, type, options);
            Assert.InRange(Fixture.Distance(expected, bins), 0, 3e-7);
            Assert.InRange(Fixture.Distance(expected, Array.ConvertAll(singleBins, value => (double)value)), 0, 6e-7);
            Assert.InRange(
                Fixture.Distance(
                    ramp, name == "dct" ? Dct.Inverse(bins, type, options) : Dst.Inverse(bins, type, options)),
                0,
                2e-15);
        }
    }

    [Theory]
    [MemberData(nameof(Targets.Devices), MemberType = typeof(Targets))]
    public void TheOrthonormalDctTwoInPlaceMatchesMatlab(Target target)
    {
        FftOptions options = target.Options(FftNorm.Ortho);
        using ZipArchive archive = ZipFile.OpenRead(SharedData.File("reference/test.npz"));
        for (int index = 0; index < 8; index++)
        {
            double[] data = Read(archive, $"x{index}");
            Dct.Forward(data, data, options: options);
            Assert.InRange(Fixture.Distance(Read(archive, $"y{index}"), data), 0, 1e-14);
        }
    }

    private static double[] Read(ZipArchive archive, string key)
    {
        using var copy = new MemoryStream();
        using Stream entry = archive.GetEntry($"{key}.npy")!.Open();
        entry.CopyTo(copy);
        return NpyReader.Read(copy).ToArray().Numbers;
    }
}
