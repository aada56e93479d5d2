using System.Runtime.InteropServices;

namespace WarpFft.Tool.Commands;

/// <summary>Fills a block, whose channels are contiguous, with the samples from a position on.</summary>
internal delegate void ChannelReader(long start, Span<double> block);

/// <summary>
/// <see cref="IirFilter.ApplyZeroPhase(ReadOnlySpan{double}, IirOptions)"/> for a signal that need not fit in memory.
/// The forward pass writes its blocks to a file, and the backward pass filters them there, from the last to the first.
/// </summary>
internal sealed class ZeroPhaseFilter(IirFilter filter, int channels, int blockLength, Stream file)
{
    private readonly double[,] _sections = filter.GetSections();
    private readonly StreamingIir _stream = filter.CreateStream(new IirOptions { Channels = channels });

    /// <summary>The first sample of each channel in the current pass.</summary>
    private readonly double[] _offsets = new double[channels];

    private IEnumerable<int> SectionIndices => Enumerable.Range(0, _sections.GetLength(0));

    /// <summary>The samples by which SciPy extends each end: three times the coefficients of the filter.</summary>
    private int Padding =>
        3 * ((2 * _sections.GetLength(0)) + 1 - Math.Min(CountZeros(column: 2), CountZeros(column: 5)));

    /// <summary>The filter's gain at a frequency of 0.</summary>
    private double DcGain => SectionIndices.Aggregate(1.0, (gain, row) => gain * Sum(row, 0) / Sum(row, 3));

    /// <summary>Runs both passes.</summary>
    public void Filter(ChannelReader read, long length, Action<double> showProgress)
    {
        if (length <= Padding)
        {
            throw new InvalidDataException(
                $"--zero-phase pads each end with {Padding} samples, so a channel must have at least {Padding + 1}, "
                + $"but has {length}.");
        }

        double[] buffer = new double[channels * blockLength];
        Span<double> GetBlock(long start) => buffer.AsSpan(0, channels * (int)Math.Min(blockLength, length - start));

        StartPass(ReadExtension(read, start: 0, pivot: 0));
        for (long start = 0; start < length; start += blockLength)
        {
            Span<double> block = GetBlock(start);
            read(start, block);
            Continue(block);
            Seek(start).Write(MemoryMarshal.AsBytes(block));
            showProgress((double)start / length);
        }

        double[] tail = ReadExtension(read, start: length - Padding - 1, pivot: Padding);
        Continue(tail);
        ReverseChannels(tail);
        StartPass(tail);
        for (long start = (length - 1) / blockLength * blockLength; start >= 0; start -= blockLength)
        {
            Span<double> block = GetBlock(start);
            Read(start, block);
            ReverseChannels(block);
            Continue(block);
            ReverseChannels(block);
            Seek(start).Write(MemoryMarshal.AsBytes(block));
        }
    }

    /// <summary>Reads one of the blocks of the result.</summary>
    public void Read(long start, Span<double> block) => Seek(start).ReadExactly(MemoryMarshal.AsBytes(block));

    /// <summary>Reads the samples at one end, and mirrors them through the one at <paramref name="pivot"/>.</summary>
    private double[] ReadExtension(ChannelReader read, long start, int pivot)
    {
        int padding = Padding;
        double[] end = new double[channels * (padding + 1)];
        read(start, end);
        double[] extension = new double[channels * padding];
        int farthest = pivot == 0 ? padding : padding - 1;
        for (int index = 0; index < extension.Length; index++)
        {
            (int channel, int position) = Math.DivRem(index, padding);
            int first = channel * (padding + 1);
            extension[index] = (2 * end[first + pivot]) - end[first + farthest - position];
        }

        return extension;
    }

    /// <summary>Starts a pass with its extension, as if the first sample had always been the input.</summary>
    private void StartPass(double[] extension)
    {
        _stream.Reset();
        for (int channel = 0; channel < channels; channel++)
        {
            _offsets[channel] = extension[channel * (extension.Length / channels)];
        }

        Continue(extension);
    }

    /// <summary>
    /// Filters a block in place. The stream starts from rest, so it gets only the deviation from the offset.
    /// </summary>
    private void Continue(Span<double> block)
    {
        AddOffsets(block, -1);
        _stream.Write(block, block);
        AddOffsets(block, DcGain);
    }

    private void AddOffsets(Span<double> block, double factor)
    {
        int length = block.Length / channels;
        for (int channel = 0; channel < channels; channel++)
        {
            foreach (ref double sample in block.Slice(channel * length, length))
            {
                sample += factor * _offsets[channel];
            }
        }
    }

    private void ReverseChannels(Span<double> block)
    {
        int length = block.Length / channels;
        for (int first = 0; first < block.Length; first += length)
        {
            block.Slice(first, length).Reverse();
        }
    }

    private Stream Seek(long start)
    {
        file.Position = start * channels * sizeof(double);
        return file;
    }

    private int CountZeros(int column) => SectionIndices.Count(row => _sections[row, column] == 0);

    private double Sum(int row, int first) =>
        _sections[row, first] + _sections[row, first + 1] + _sections[row, first + 2];
}
