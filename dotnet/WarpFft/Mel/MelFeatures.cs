namespace WarpFft;

/// <summary>The mel spectrogram or the MFCCs of each clip of each channel.</summary>
/// <typeparam name="T">The type of a feature.</typeparam>
public sealed class MelFeatures<T>
    where T : unmanaged
{
    private readonly bool _hasRowPerFrame;
    private readonly int[] _shape;

    internal MelFeatures(MelPlan<T> plan, int channels, T[] values)
    {
        long[] dimensions = plan.Native.Dimensions;
        _hasRowPerFrame = plan.HasRowPerFrame;
        _shape = [channels * (int)dimensions[0], (int)dimensions[1], (int)dimensions[2]];
        Values = values;
    }

    /// <summary>The features, as a row-major tensor of <see cref="Shape"/>.</summary>
    public T[] Values { get; }

    /// <summary>
    /// The three dimensions of <see cref="Values"/>, as a model takes them: the clips of all channels, one channel
    /// after another, and then a clip's features and frames in the order of <see cref="MelOptions.Layout"/>.
    /// </summary>
    public int[] Shape => [.. _shape];

    /// <summary>The number of frames in a clip. It is 0 if no frame fits the signal.</summary>
    public int FrameCount => _shape[_hasRowPerFrame ? 1 : 2];

    /// <summary>The number of mels or coefficients in a frame.</summary>
    public int FeatureCount => _shape[_hasRowPerFrame ? 2 : 1];

    /// <summary>Gets the features of one clip.</summary>
    /// <param name="clip">The clip's index among those of all channels, from 0.</param>
    /// <returns>A part of <see cref="Values"/>.</returns>
    /// <exception cref="ArgumentOutOfRangeException">There is no such clip.</exception>
    public Span<T> GetClip(int clip)
    {
        Require.InRange(clip, 0, _shape[0] - 1, nameof(clip));
        return Values.AsSpan(clip * FrameCount * FeatureCount, FrameCount * FeatureCount);
    }
}
