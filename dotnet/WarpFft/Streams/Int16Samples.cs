using WarpFft.Interop;

namespace WarpFft;

/// <summary>Converts 16-bit samples as they enter a stream.</summary>
internal static class Int16Samples
{
    private const float Scale = 1f / 32_768;

    /// <summary>Fills <paramref name="destination"/> from samples that are <paramref name="stride"/> apart.</summary>
    public static unsafe void Convert(ReadOnlySpan<short> samples, int stride, Span<float> destination)
    {
        // The Mono runtime lacks the indexer of a read-only span.
        fixed (short* values = &samples.Start())
        {
            for (int index = 0; index < destination.Length; index++)
            {
                destination[index] = values[index * stride] * Scale;
            }
        }
    }
}
