namespace WarpFft;

/// <summary>A spectrum for each frame of each channel, with their frequencies and times.</summary>
/// <typeparam name="T">The type of a bin's value.</typeparam>
public sealed class Spectrogram<T>
{
    internal Spectrogram(Axis frequencies, Axis times, T[] values, SpectralQuantity quantity)
    {
        FrequencyAxis = frequencies;
        TimeAxis = times;
        Values = values;
        Quantity = quantity;
    }

    /// <inheritdoc cref="Spectrum{T}.Frequencies"/>
    public double[] Frequencies => FrequencyAxis.Values;

    /// <summary>The time of each frame's centre.</summary>
    public double[] Times => TimeAxis.Values;

    /// <summary>
    /// The values as a row-major array of channels x frames x bins. SciPy's result has the last two axes swapped.
    /// </summary>
    public T[] Values { get; }

    /// <summary>The number of channels.</summary>
    public int Channels => Values.Length / FrequencyAxis.Length / TimeAxis.Length;

    internal Axis FrequencyAxis { get; }

    internal Axis TimeAxis { get; }

    internal SpectralQuantity Quantity { get; }

    /// <inheritdoc cref="Spectrum{T}.Shift"/>
    public Spectrogram<T> Shift() =>
        new(FrequencyAxis.Centre(), TimeAxis.Copy(), FrequencyAxis.Centre(Values), Quantity);

    /// <summary>Gets the bins of one frame.</summary>
    /// <param name="frame">The frame's index, from 0.</param>
    /// <param name="channel">The channel's index, from 0.</param>
    /// <returns>A part of <see cref="Values"/>.</returns>
    /// <exception cref="ArgumentOutOfRangeException">There is no such frame or channel.</exception>
    public Span<T> GetFrame(int frame, int channel = 0)
    {
        Require.InRange(frame, 0, TimeAxis.Length - 1, nameof(frame));
        Require.InRange(channel, 0, Channels - 1, nameof(channel));
        return Values.AsSpan(((channel * TimeAxis.Length) + frame) * FrequencyAxis.Length, FrequencyAxis.Length);
    }
}
