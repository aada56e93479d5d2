using WarpFft.Interop;

namespace WarpFft;

/// <summary>The values are the native library's.</summary>
internal enum Direction : uint
{
    Forward = 0,
    Inverse = 1,
}

/// <summary>The kinds of sample.</summary>
internal enum SampleType
{
    ComplexF,
    Single,
    Complex,
    Double,
}

/// <summary>The sizes of one transform's rows, and the checks that data fits them.</summary>
internal readonly struct RowShape
{
    public const int MaxLength = 1 << 30;

    private static readonly FftOptions s_defaults = new();
    private readonly SampleType _type;

    public RowShape(SampleType type, long length)
    {
        Require.InRange(length, 1, MaxLength, nameof(length));
        _type = type;
        Length = length;
    }

    public long Length { get; }

    public long BinCount => IsReal ? (Length / 2) + 1 : Length;

    private bool IsReal => _type is SampleType.Single or SampleType.Double;

    private bool IsDouble => _type is SampleType.Complex or SampleType.Double;

    /// <summary>The shape of a single row of <paramref name="count"/> samples.</summary>
    public static RowShape OfInput(SampleType type, int count, string name) => count is > 0 and <= MaxLength
        ? new RowShape(type, count)
        : throw new ArgumentException($"The {name} must hold 1 to {MaxLength} values, but holds {count}.", name);

    public long InputLength(Direction direction) => direction == Direction.Forward ? Length : BinCount;

    public long OutputLength(Direction direction) => direction == Direction.Forward ? BinCount : Length;

    /// <summary>The whole rows in <paramref name="input"/> values, whose results must fill the destination.</summary>
    public long Rows(Direction direction, long input, long destination, long batch)
    {
        long rowLength = InputLength(direction), rows = input / rowLength;
        if (rows == 0 || rows > batch || input % rowLength != 0)
        {
            string expected = batch == 1 ? "" : batch == long.MaxValue ? "whole rows of " : $"1 to {batch} whole rows of ";
            throw new ArgumentException($"The input must hold {expected}{rowLength} values, but holds {input}.", nameof(input));
        }

        Require.Length(destination, rows * OutputLength(direction), nameof(destination));
        return rows;
    }

    public Request ToRequest(Direction direction, long batch, FftOptions? options)
    {
        Require.InRange(batch, 1, long.MaxValue / (BinCount * (IsDouble ? 16 : 8)), nameof(batch));
        NativeLoader.Ensure();
        options ??= s_defaults;
        return new Request
        {
            length = (ulong)Length,
            batch = (ulong)batch,
            domain = IsReal ? 1u : 0u,
            precision = IsDouble ? 1u : 0u,
            norm = (uint)options.Norm,
            engine = (uint)options.Engine,
            device = options.Device.Id,
            direction = (uint)direction,
        };
    }
}
