using WarpFft.Tool.Cli;
using WarpFft.Tool.Data;

namespace WarpFft.Tool.Commands;

/// <summary>The polyphase resampling of a signal, block by block, to another rate.</summary>
internal sealed class RateChange
{
    /// <summary>The largest term of a ratio that the library takes.</summary>
    private const int MaxFactor = 400_000;

    /// <summary>The relative error at which a fraction counts as equal to the ratio of two rates.</summary>
    private const double RatioTolerance = 1e-12;

    private readonly SignalArray _signal;
    private readonly int _up;
    private readonly int _down;

    public RateChange(SignalArray signal, TimeAxis time, double newRate)
    {
        _signal = signal;
        (_up, _down) = ToFraction(newRate, time.Rate);
        Time = time with { Rate = time.Rate * _up / _down, Months = null };
        Length = long.CreateSaturating((((Int128)signal.Length * _up) + _down - 1) / _down);
    }

    /// <summary>The times of the new samples.</summary>
    public TimeAxis Time { get; }

    /// <summary>The number of new samples in a channel.</summary>
    public long Length { get; }

    /// <summary>Creates the stream. Each of its blocks has a limited size, both before and after the change.</summary>
    public StreamingResampler<TSample> CreateStream<TSample, TReal, TComplex>(
        CommandRun run, StreamingPlanner<TSample, TReal, TComplex> planner)
        where TSample : unmanaged
        where TReal : unmanaged
        where TComplex : unmanaged
    {
        // The filter spans 20 samples of the lower rate. The stream's buffers hold twice that, at the higher rate.
        const int BuffersPerChannel = 6;
        double span = 40.0 * Math.Max(_up, _down) / Math.Min(_up, _down);
        new MemoryEstimate(run)
            .AddDoubles(BuffersPerChannel * span * _signal.Rows * _signal.NumbersPerValue)
            .Require($"Resampling {_signal.Description}", "Use fewer channels, or change the rate in two steps.");
        var options = new SignalOptions
        {
            Device = run.Device,
            Channels = NumericArray.CheckCount(_signal.Rows),
            ExpectedCalls = int.CreateSaturating(_signal.Length / BlockLength),
        };
        return planner.ResamplePoly(_up, _down, options, new StreamingOptions { BlockLength = BlockLength });
    }

    /// <summary>Reads the signal once, and passes on each block of new samples with its length.</summary>
    public void Run<TSample>(
        CommandRun run, StreamingResampler<TSample> stream, Action<PlanBuffer<TSample>, int> consume)
        where TSample : unmanaged
    {
        var results =
            new PlanBuffer<TSample>(new double[stream.GetMaxDestinationLength(BlockLength) * _signal.NumbersPerValue]);
        _signal.ForEachBlock<TSample>(
            BlockLength, run.ShowProgress, block => consume(results, stream.Write(block, results.Elements)));
        consume(results, stream.Flush(results.Elements));
    }

    private int BlockLength => (int)Math.Clamp(
        BlockReader.BlockValues * Math.Min(1, (double)_down / _up) / _signal.Rows, 1, _signal.Length);

    /// <summary>
    /// Returns the ratio of the rates in lowest terms. Where a rate is not a whole number, the last convergent of the
    /// ratio's continued fraction that the library takes will do, so 0.142857 is 1/7.
    /// </summary>
    private static (int Up, int Down) ToFraction(double newRate, double rate)
    {
        double ratio = newRate / rate;
        (double up, double down, double previousUp, double previousDown) = (1, 0, 0, 1);
        bool IsExact() => Math.Abs((up / down) - ratio) <= RatioTolerance * ratio;
        for (double rest = ratio; !IsExact() && Math.Max(up, down) <= MaxFactor; rest = 1 / (rest - Math.Floor(rest)))
        {
            (up, previousUp) = ((Math.Floor(rest) * up) + previousUp, up);
            (down, previousDown) = ((Math.Floor(rest) * down) + previousDown, down);
        }

        if (Math.Max(up, down) <= MaxFactor)
        {
            return ((int)up, (int)down);
        }

        bool hasConvergent = previousUp > 0 && previousDown > 0;
        if (hasConvergent && !(double.IsInteger(newRate) && double.IsInteger(rate)))
        {
            return ((int)previousUp, (int)previousDown);
        }

        string advice = hasConvergent ? $" The rate {rate * previousUp / previousDown:G15} would do." : "";
        throw new InvalidDataException(
            $"The ratio of the rates {newRate} and {rate} is not a fraction with terms up to 400,000.{advice}");
    }
}
