using System;
using System.Numerics;
using System.Reflection;
using WarpFft;

/// <summary>
/// Written in C# 7.3, the default of an old-style project. The Library project compiles this file too, so that the
/// analyzers see it.
/// </summary>
internal static class OldStyleProgram
{
    internal static int Main()
    {
        Complex[] bins = Fft.ForwardReal(new double[] { 5, 7, 9, 15 }, new FftOptions { Norm = FftNorm.Forward });
        bool isRight = bins[0] == 9 && bins[1] == new Complex(-1, 2) && bins[2] == -2;

        // Mono ignores the flags that make Windows start a 32-bit process, so they are printed.
        typeof(OldStyleProgram).Module.GetPEKind(out PortableExecutableKinds kind, out _);
        Console.WriteLine($"Kind: {kind}. {(isRight ? "The answer is right." : "WRONG")}");
        return isRight ? 0 : 1;
    }
}
