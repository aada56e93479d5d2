using WarpFft.Tool.Data;

namespace WarpFft.Tool.Formats;

/// <summary>Implements <c>--iq</c>: two real channels are the real and imaginary parts of one signal.</summary>
internal static class IqChannels
{
    private const int ChunkSamples = 1 << 14;

    public static SignalArray Combine(SignalArray array)
    {
        if (array.IsComplex)
        {
            return array;
        }

        SignalArray combined = array switch
        {
            { HasChannels: false, Shape: [long samples, 2] } => FromColumns(array, samples),
            { Shape: [2, long samples] } => FromRows(array, samples),
            _ => throw new InvalidDataException(
                $"--iq needs two channels or columns, I and Q, but the file has {array.Description}."),
        };
        return combined with { IsComplex = true, HasChannels = true, Labels = [], ChannelMask = null };
    }

    private static SignalArray FromColumns(SignalArray array, long samples) => array with
    {
        Shape = [samples],
        Read = (tile, destination) => array.Read(new Tile(tile.Start, tile.Length, 0, 2), destination),
    };

    private static SignalArray FromRows(SignalArray array, long samples)
    {
        double[] chunk = new double[2 * ChunkSamples];
        return array with { Shape = [samples], Read = ReadInterleaved };

        void ReadInterleaved(Tile tile, Span<double> destination)
        {
            for (int done = 0; done < tile.Length; done += ChunkSamples)
            {
                int count = Math.Min(ChunkSamples, tile.Length - done);
                array.Read(new Tile(0, 2, tile.Start + done, count), chunk.AsSpan(0, 2 * count));
                for (int index = 0; index < count; index++)
                {
                    destination[2 * (done + index)] = chunk[index];
                    destination[(2 * (done + index)) + 1] = chunk[count + index];
                }
            }
        }
    }
}
