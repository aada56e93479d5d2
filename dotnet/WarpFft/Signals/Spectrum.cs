namespace WarpFft;

/// <summary>One spectrum for each channel, with its frequencies.</summary>
/// <typeparam name="T">The type of a bin's value.</typeparam>
public sealed class Spectrum<T>
{
    internal Spectrum(Axis frequencies, T[] values, SpectralQuantity quantity)
    {
        FrequencyAxis = frequencies;
        Values = values;
        Quantity = quantity;
    }

    /// <summary>
    /// The frequency of each bin. For complex samples the negative frequencies come last, until <c>Shift</c> centres
    /// them.
    /// </summary>
    public double[] Frequencies => FrequencyAxis.Values;

    /// <summary>The bins of each channel, one channel after another.</summary>
    public T[] Values { get; }

    /// <summary>The number of channels.</summary>
    public int Channels => Values.Length / FrequencyAxis.Length;

    internal Axis FrequencyAxis { get; }

    internal SpectralQuantity Quantity { get; }

    /// <summary>
    /// Orders the bins by rising frequency, with DC in the middle. A one-sided or centred result is in that order
    /// already, and is only copied.
    /// </summary>
    /// <returns>A reordered copy.</returns>
    public Spectrum<T> Shift() => new(FrequencyAxis.Centre(), FrequencyAxis.Centre(Values), Quantity);

    /// <summary>Gets the bins of one channel.</summary>
    /// <param name="channel">The channel's index, from 0.</param>
    /// <returns>A part of <see cref="Values"/>.</returns>
    /// <exception cref="ArgumentOutOfRangeException">There is no such channel.</exception>
    public Span<T> GetChannel(int channel)
    {
        Require.InRange(channel, 0, Channels - 1, nameof(channel));
        return Values.AsSpan(channel * FrequencyAxis.Length, FrequencyAxis.Length);
    }
}
