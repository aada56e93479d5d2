namespace WarpFft.Tool.Data;

/// <summary>The reading of a signal in blocks, for a streaming plan.</summary>
internal static class BlockReader
{
    /// <summary>About the most samples in a block, and the most values in its results, over all channels.</summary>
    public const int BlockValues = 1 << 20;

    /// <summary>Reads the signal once, and passes each block on, with its channels contiguous.</summary>
    public static void ForEachBlock<TSample>(
        this SignalArray signal, int blockLength, Action<double> showProgress, Action<ReadOnlySpan<TSample>> consume)
        where TSample : unmanaged
    {
        int channels = (int)signal.Rows;
        var buffer = new PlanBuffer<TSample>(new double[channels * blockLength * signal.NumbersPerValue]);
        for (long start = 0; start < signal.Length; start += blockLength)
        {
            int length = (int)Math.Min(blockLength, signal.Length - start);
            Span<double> numbers = buffer.Numbers.AsSpan(0, channels * length * signal.NumbersPerValue);
            signal.Read(new Tile(0, channels, start, length), numbers);
            consume(buffer.ToElements()[..(channels * length)]);
            showProgress((double)(start + length) / signal.Length);
        }
    }
}
