using WarpFft.Tool.Data;

namespace WarpFft.Tool.Cli;

/// <summary>
/// Adds up the host memory that a command will need, so that it can refuse before it reads its samples. The factors
/// for plans are fitted to the measured peak memory of the CPU engine.
/// </summary>
internal sealed class MemoryEstimate(CommandRun run)
{
    /// <summary>The complex values of tables and scratch for each point of an FFT.</summary>
    private const double FftValuesPerPoint = 3;

    /// <summary>The further values for each point that Bluestein's algorithm transforms.</summary>
    private const double BluesteinValuesPerPoint = 8;

    private static readonly int[] s_smallPrimes = [2, 3, 5, 7, 11];

    private double _bytes;
    private double _bluesteinBytes;

    /// <summary>The size of one real number inside a plan. A named GPU keeps those in its own memory.</summary>
    private int PlanNumberBytes => run.Device.IsGpu ? 0 : (run.IsSingle ? sizeof(float) : sizeof(double));

    /// <summary>Adds an array that a plan reads or writes, and refuses one past the limit on an array's size.</summary>
    public MemoryEstimate AddArray(long[] shape, bool isComplex)
    {
        double numbers = NumericArray.CheckCount(SignalArray.CountValues(shape)) * (isComplex ? 2.0 : 1);
        _bytes += numbers * (run.IsSingle ? sizeof(double) + sizeof(float) : sizeof(double));
        return this;
    }

    /// <summary>Adds doubles that the command keeps for itself.</summary>
    public MemoryEstimate AddDoubles(double count)
    {
        _bytes += count * sizeof(double);
        return this;
    }

    /// <summary>Adds the real numbers of scratch that a plan needs for each item that it is working on.</summary>
    public MemoryEstimate AddScratch(double numbersPerItem, double items)
    {
        _bytes += numbersPerItem * Math.Min(items, Environment.ProcessorCount) * PlanNumberBytes;
        return this;
    }

    /// <summary>Adds the tables and scratch for a number of FFTs of one length.</summary>
    public MemoryEstimate AddFft(long length, bool isReal, double count)
    {
        // A real FFT of even length is a complex FFT of half that length.
        long points = isReal && length % 2 == 0 ? length / 2 : length;
        long bluesteinPoints = Math.Max(1, points);
        foreach (int prime in s_smallPrimes)
        {
            while (bluesteinPoints % prime == 0)
            {
                bluesteinPoints /= prime;
            }
        }

        // About half is tables, which the threads share.
        double copies = (1 + Math.Min(count, Environment.ProcessorCount)) / 2;
        double valueBytes = 2 * PlanNumberBytes * copies;
        double bluesteinBytes = BluesteinValuesPerPoint * bluesteinPoints * valueBytes;
        _bluesteinBytes += bluesteinBytes;
        _bytes += (FftValuesPerPoint * points * valueBytes) + bluesteinBytes;
        return this;
    }

    /// <summary>Refuses the work if the machine cannot hold it. See <see cref="MemoryLimit.Require"/>.</summary>
    public void Require(string subject, string advice)
    {
        string cause = _bluesteinBytes > _bytes / 3
            ? "The length has a large prime factor, which takes several times the memory of a round length. "
            : "";
        MemoryLimit.Require(_bytes, subject, cause + advice);
    }
}
