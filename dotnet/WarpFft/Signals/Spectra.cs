namespace WarpFft;

/// <summary>One spectrum for each channel, with its frequencies.</summary>
/// <typeparam name="T">The type of a bin's value.</typeparam>
public sealed class Spectrum<T>
{
    internal Spectrum(double[] frequencies, T[] values, SpectralQuantity quantity)
    {
        Frequencies = frequencies;
        Values = values;
        Quantity = quantity;
    }

    /// <summary>The frequency of each bin. For complex samples the negative ones come last, until <c>Shift</c> centres them.</summary>
    public double[] Frequencies { get; }

    /// <summary>The bins of one channel after another.</summary>
    public T[] Values { get; }

    /// <summary>The count of channels.</summary>
    public int Channels => Values.Length / Frequencies.Length;

    internal SpectralQuantity Quantity { get; }

    /// <summary>
    /// A copy in which the frequencies rise from the most negative, with 0 in the middle. A one-sided or centred spectrum
    /// is in that order already, and is only copied.
    /// </summary>
    public Spectrum<T> Shift() => new(Centring.Apply(Frequencies, Frequencies), Centring.Apply(Frequencies, Values), Quantity);

    /// <summary>The bins of a channel, counted from 0.</summary>
    /// <exception cref="ArgumentOutOfRangeException">There is no such channel.</exception>
    public Span<T> GetChannel(int channel)
    {
        Require.InRange(channel, 0, Channels - 1, nameof(channel));
        return Values.AsSpan(channel * Frequencies.Length, Frequencies.Length);
    }
}

/// <summary>A spectrum for each frame of each channel, with their frequencies and times.</summary>
/// <typeparam name="T">The type of a bin's value.</typeparam>
public sealed class Spectrogram<T>
{
    internal Spectrogram(double[] frequencies, double[] times, T[] values, SpectralQuantity quantity)
    {
        Frequencies = frequencies;
        Times = times;
        Values = values;
        Quantity = quantity;
    }

    /// <inheritdoc cref="Spectrum{T}.Frequencies"/>
    public double[] Frequencies { get; }

    /// <summary>The time of each frame's middle.</summary>
    public double[] Times { get; }

    /// <summary>Channels by frames by bins, row-major. SciPy's array has the last two the other way round.</summary>
    public T[] Values { get; }

    /// <summary>The count of channels.</summary>
    public int Channels => Values.Length / Frequencies.Length / Times.Length;

    internal SpectralQuantity Quantity { get; }

    /// <inheritdoc cref="Spectrum{T}.Shift"/>
    public Spectrogram<T> Shift() =>
        new(Centring.Apply(Frequencies, Frequencies), [.. Times], Centring.Apply(Frequencies, Values), Quantity);

    /// <summary>The bins of a frame. Frames and channels count from 0.</summary>
    /// <exception cref="ArgumentOutOfRangeException">There is no such frame or channel.</exception>
    public Span<T> GetFrame(int frame, int channel = 0)
    {
        Require.InRange(frame, 0, Times.Length - 1, nameof(frame));
        Require.InRange(channel, 0, Channels - 1, nameof(channel));
        return Values.AsSpan(((channel * Times.Length) + frame) * Frequencies.Length, Frequencies.Length);
    }
}

/// <summary>Puts bins in the order of their frequencies.</summary>
internal static class Centring
{
    /// <summary>A copy of rows of values, each rotated so that the lowest of its frequencies comes first.</summary>
    public static T[] Apply<T>(double[] frequencies, T[] rows)
    {
        int lowest = Array.IndexOf(frequencies, frequencies.Min());
        var result = new T[rows.Length];
        Fft.RotateRows<T>(rows, frequencies.Length, frequencies.Length - lowest, result);
        return result;
    }
}
