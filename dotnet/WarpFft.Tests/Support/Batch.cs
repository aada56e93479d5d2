using System.Runtime.InteropServices;

namespace WarpFft.Tests.Support;

/// <summary>
/// Complex rows whose transforms are known by definition: row r is a tone at bin r + 1, of amplitude r + 1.
/// </summary>
internal sealed class Batch
{
    private readonly int _length;
    private readonly Complex[] _original;

    public Batch(int length, int rows)
    {
        Complex[] roots =
            [.. Enumerable.Range(0, length).Select(n => Complex.FromPolarCoordinates(1, 2 * Math.PI * n / length))];
        _length = length;
        _original = new Complex[length * rows];
        Output = new Complex[length * rows];
        for (int index = 0; index < _original.Length; index++)
        {
            (long row, long n) = Math.DivRem(index, length);
            _original[index] = (row + 1) * roots[(row + 1) * n % length];
        }

        Input = [.. _original];
        Poison();
    }

    public Complex[] Input { get; }

    public Complex[] Output { get; }

    public static Complex[] Noise(int count) =>
        [.. MemoryMarshal.Cast<double, Complex>(Kind.Complex64.Noise(2 * count).AsSpan())];

    public void Poison() => Array.Fill(Output, Complex.NaN);

    public void Run(FftPlan<Complex, Complex> plan)
    {
        Poison();
        plan.Forward(Input, Output);
        Verify();
    }

    public void VerifyInput() => Assert.True(Input.AsSpan().SequenceEqual(_original), "The input changed.");

    public void Verify()
    {
        VerifyInput();
        for (int index = 0; index < Output.Length; index++)
        {
            (int row, int bin) = Math.DivRem(index, _length);
            Complex error = (Output[index] / ((row + 1.0) * _length)) - (bin == (row + 1) % _length ? 1 : 0);
            if (!(Math.Abs(error.Real) + Math.Abs(error.Imaginary) < 1e-13))
            {
                Assert.Fail($"Bin {bin} of row {row} is {Output[index]}.");
            }
        }
    }
}
