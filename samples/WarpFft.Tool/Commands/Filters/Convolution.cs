using WarpFft.Tool.Data;

namespace WarpFft.Tool.Commands;

/// <summary>A convolution or a correlation, and the shape and times of its result.</summary>
/// <param name="Input">The signals or images.</param>
/// <param name="Filter">One row for all signals, one row for each, or an array for images.</param>
/// <param name="Rank">The number of last axes that are convolved.</param>
/// <param name="Mode">The part of the full result that is kept.</param>
/// <param name="IsCorrelation">Whether the filter is reversed and conjugated.</param>
internal sealed record Convolution(
    SignalArray Input, SignalArray Filter, int Rank, ConvolutionMode Mode, bool IsCorrelation)
{
    public bool IsImage => Rank > 1;

    public long Taps => Filter.Length;

    /// <summary>The number of separate filters. With more than one, each gives one row of the result.</summary>
    public long FilterCount => IsImage ? 1 : Filter.Rows;

    public long[] ResultShape
    {
        get
        {
            long length = GetResultLength(Input.Length, Taps);
            if (IsImage)
            {
                return [.. Input.Shape[..^Rank], .. Input.Shape[^Rank..].Zip(Filter.Shape, GetResultLength)];
            }

            return FilterCount > Input.Rows ? [FilterCount, length] : [.. Input.Shape[..^1], length];
        }
    }

    /// <summary>How the result's axes are to be moved back, if at all.</summary>
    public AxisMove? AxisMove => ResultShape.Length == Input.Shape.Length ? Input.AxisMove : null;

    /// <summary>The index, in the full convolution, of the result's first value.</summary>
    public long FirstIndex => GetFirstIndex(Input.Length, Taps);

    /// <summary>
    /// The input sample whose time labels the result's first value. For a correlation it is where the pattern starts.
    /// A convolution in same mode keeps the input's own times.
    /// </summary>
    public long FirstPosition => (IsCorrelation, Mode) switch
    {
        (true, _) => FirstIndex - (Taps - 1),
        (false, ConvolutionMode.Same) => 0,
        (false, _) => FirstIndex,
    };

    public ResultMetadata Metadata
    {
        get
        {
            long first = IsImage && !IsCorrelation ? 0 : FirstPosition;
            var metadata = ResultMetadata.ForSignal(Input, first);
            if (IsCorrelation)
            {
                metadata = metadata with { LastAxis = Coordinate.CountingFrom("sample", first) };
            }

            for (int distance = 1; IsCorrelation && distance < Rank; distance++)
            {
                long taps = Filter.Shape[^(distance + 1)];
                string name = distance == 1 ? "row" : $"axis {Input.Shape.Length - 1 - distance}";
                metadata.LeadingAxes[distance] =
                    Coordinate.CountingFrom(name, GetFirstIndex(Input.Shape[^(distance + 1)], taps) - (taps - 1));
            }

            // One signal through several filters gets the filters' channels.
            return FilterCount > Input.Rows
                ? metadata with { HasChannels = true, Labels = Filter.Labels, ChannelMask = Filter.ChannelMask }
                : metadata;
        }
    }

    private long GetFirstIndex(long length, long taps) => Mode switch
    {
        ConvolutionMode.Full => 0,
        ConvolutionMode.Same => (taps - 1) / 2,
        ConvolutionMode.Valid => Math.Min(taps, length) - 1,
        _ => IsCorrelation ? taps - 1 : 0,
    };

    private long GetResultLength(long length, long taps) => Mode switch
    {
        ConvolutionMode.Full => length + taps - 1,
        ConvolutionMode.Valid => Math.Abs(length - taps) + 1,
        _ => length,
    };
}
