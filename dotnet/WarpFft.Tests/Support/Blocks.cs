namespace WarpFft.Tests.Support;

internal static class Blocks
{
    /// <summary>
    /// Splits contiguous channels into blocks of seeded sizes, from empty to several times a stream's block length.
    /// </summary>
    public static T[][] Split<T>(T[] signal, int channels, bool isInterleaved)
    {
        int length = signal.Length / channels;
        var random = new Random(7);
        List<T[]> blocks = [];
        for (int first = 0, count; first < length; first += count)
        {
            count = Math.Min(length - first, ((int[])[0, 1, random.Next(100), random.Next(2500)])[blocks.Count % 4]);
            T[] planar = [.. signal.Chunk(length).SelectMany(channel => channel.Skip(first).Take(count))];
            blocks.Add(isInterleaved ? planar.Transpose(channels) : planar);
        }

        return [.. blocks];
    }

    /// <summary>Joins blocks into contiguous channels. It undoes <see cref="Split"/>.</summary>
    public static T[] Join<T>(IEnumerable<T[]> blocks, int channels, bool isInterleaved)
    {
        T[][] planar =
            [.. blocks.Where(block => block.Length > 0).Select(
                block => isInterleaved ? block.Transpose(block.Length / channels) : block)];
        return
        [
            .. Enumerable.Range(0, channels)
                .SelectMany(
                    channel => planar.SelectMany(block => block.Chunk(block.Length / channels).ElementAt(channel))),
        ];
    }
}
