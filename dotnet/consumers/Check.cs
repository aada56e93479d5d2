using System;
using System.Linq;
using System.Numerics;
using System.Text;

namespace WarpFft.Consumers;

/// <summary>The smoke test that every consumer project runs.</summary>
public static class Check
{
    private const int Length = 45;
    private const int Rows = 2000;

    /// <summary>Prints the diagnostics report and whether the results are right, and returns an exit code.</summary>
    public static int Run()
    {
        Console.OutputEncoding = new UTF8Encoding(false);
        try
        {
            // Enough rows for the CPU engine to use its threads.
            var random = new Random(5);
            double[] samples = [.. Enumerable.Range(0, Length * Rows).Select(_ => random.NextDouble())];
            var bins = new Complex[((Length / 2) + 1) * Rows];
            Fft.ForwardRealRows(samples, Length, bins);
            double error = bins.Select((bin, index) => (bin - Definition(samples, index)).Magnitude).Max();

            Console.WriteLine(Diagnostics.Report());
            bool isRight = error < 1e-12 && FiltersInBlocks() && RunsAPipeline() && RejectsAShortDestination();
            Console.WriteLine(isRight ? "The answer is right." : $"WRONG: off by {error}, or another check failed.");
            return isRight ? 0 : 1;
        }
        catch (NativeLibraryException failure)
        {
            Console.WriteLine(failure.Message);
            return 3;
        }
    }

    private static Complex Definition(double[] samples, int index)
    {
        int row = Math.DivRem(index, (Length / 2) + 1, out int bin);
        return Enumerable.Range(0, Length)
            .Select(n =>
                Complex.FromPolarCoordinates(samples[(row * Length) + n], -2 * Math.PI * (bin * n % Length) / Length))
            .Aggregate(Complex.Add);
    }

    /// <summary>Checks that the signal API, with its spans and generics, works on this runtime.</summary>
    private static bool FiltersInBlocks()
    {
        float[] block = [1, 2, 3];
        float[] taps = [1, 10];
        float[] whole = Signal.Convolve(block, taps);
        using StreamingFir<float> filter =
            StreamingPlan.ForSingle.Fir(taps, blocks: new StreamingOptions { IsInterleaved = true });
        filter.Write(block, block);
        return Math.Abs(whole[2] - 23) + Math.Abs(block[2] - 23) < 1e-4 && Signal.Welch(whole).Frequencies[1] == 0.25;
    }

    /// <summary>Checks that a graph is built and run with no code generation in this runtime.</summary>
    private static bool RunsAPipeline()
    {
        var builder = new PipelineBuilder();
        ScalarParameter gain = builder.Parameter(1f);
        ArrayNode level = builder.Input<short>(4).Cast<float>().ForwardReal().Abs() * gain;
        using Pipeline<short, byte> pipeline = builder.Build<short, byte>(level.Cast<byte>());
        short[] samples = [3, 4, 0, 0];
        byte[] levels = new byte[3];
        pipeline.Set(gain, 10);
        pipeline.Run(new PipelineArrays().Add(samples).Add(levels));
        return levels[0] == 70 && levels[1] == 50 && levels[2] == 10;
    }

    /// <summary>Checks that an error message from the native library reaches managed code.</summary>
    private static bool RejectsAShortDestination()
    {
        try
        {
            Fft.ForwardReal(new double[64], new Complex[5]);
            return false;
        }
        catch (ArgumentException failure)
        {
            return failure.Message.Contains("33");
        }
    }
}
