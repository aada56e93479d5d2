using CsCheck;

namespace WarpFft.Tests;

/// <summary>Mathematical properties of the FFT, on seeded random problems.</summary>
public class PropertyTests
{
    [Theory]
    [MemberData(nameof(Targets.All), MemberType = typeof(Targets))]
    public void TheInverseUndoesTheTransformInEveryNorm(Target target) =>
        ForAll(target, (kind, length, rows, norm, memory) =>
        {
            using var fixture = Fixture.Create(kind, length, rows, target.Options(norm));
            double[] samples = kind.Noise(rows * kind.ScalarCount(length, ofBins: false));
            Assert.InRange(
                Fixture.Distance(samples, fixture.Inverse(fixture.Forward(samples, memory), memory)),
                0,
                2 * target.ErrorBound(kind, length));
        });

    [Theory]
    [MemberData(nameof(Targets.All), MemberType = typeof(Targets))]
    public void ADelayedImpulseGivesARootOfUnity(Target target) => ForAll(target, (kind, length, rows, _, memory) =>
    {
        using var fixture = Fixture.Create(kind, length, 1, target.Options());
        int delay = rows % length;
        double[] impulse = new double[kind.ScalarCount(length, ofBins: false)];
        impulse[kind.IsReal() ? delay : 2 * delay] = 1;
        double[] expected =
        [
            .. Enumerable.Range(0, kind.ScalarCount(length, ofBins: true) / 2)
                .Select(k => -2.0 * (k * delay % length) / length)
                .SelectMany(angle => new[] { double.CosPi(angle), double.SinPi(angle) }),
        ];
        Assert.InRange(
            Fixture.Distance(expected, fixture.Forward(impulse, memory)), 0, 2 * target.ErrorBound(kind, length));
    });

    private static void ForAll(Target target, Action<Kind, int, int, FftNorm, MemoryKind> property)
    {
        Gen<(Kind, int, int, FftNorm, MemoryKind)> problems =
            Gen.Select(Gen.Enum<Kind>(), Gen.Int[4, 3000], Gen.Int[1, 40], Gen.Enum<FftNorm>(), Gen.Enum<MemoryKind>());
        var random = new PCG(1, 7);
        for (int count = target == Target.Cpu ? 100 : 12; count > 0; count--)
        {
            (Kind kind, int length, int rows, FftNorm norm, MemoryKind memory) = problems.Generate(random, null, out _);
            TestContext.Current.TestOutputHelper?.WriteLine($"{kind} {length}@{rows} {norm} {memory}");
            property(kind, length, rows, norm, memory);
        }
    }
}
