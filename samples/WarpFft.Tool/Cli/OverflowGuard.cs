using WarpFft.Tool.Data;

namespace WarpFft.Tool.Cli;

/// <summary>Fails a run whose result has an infinity or a NaN that its inputs do not explain.</summary>
internal sealed class OverflowGuard(bool isSingle)
{
    private bool _inputHasInfinity;

    /// <summary>Whether a NaN in the result is expected, because an input has one or it marks a failed item.</summary>
    public bool AllowsNaN { get; set; }

    /// <summary>Whether minus infinity in the result is expected, as zero power is in decibels.</summary>
    public bool AllowsNegativeInfinity { get; set; }

    /// <summary>The failure of a run whose result is too large for its precision.</summary>
    public static InvalidDataException Overflow(bool isSingle) => new(isSingle
        ? "The result overflows single precision. Use --precision double, or scale the input down."
        : "The result overflows double precision. Scale the input down.");

    /// <summary>A view of an input that notes values that are not finite, and warns of the first.</summary>
    public SignalArray Watch(SignalArray input, Action<string> warn)
    {
        bool hasWarned = false;
        void Read(Tile tile, Span<double> destination)
        {
            input.Read(tile, destination);
            int count = tile.Rows * tile.Length * input.NumbersPerValue;
            for (int index = 0; index < count; index++)
            {
                double number = destination[index];
                if (double.IsFinite(number))
                {
                    continue;
                }

                AllowsNaN = true;
                _inputHasInfinity |= double.IsInfinity(number);
                if (!hasWarned)
                {
                    (int row, int sample) = Math.DivRem(index / input.NumbersPerValue, tile.Length);
                    string ofRow = input.Rows > 1 ? $" of row {tile.FirstRow + row + 1}" : "";
                    warn($"Sample {tile.Start + sample + 1}{ofRow} is {number}, "
                        + "so the results that depend on it are not finite.");
                    hasWarned = true;
                }
            }
        }

        return input with { Read = Read };
    }

    public void Check(ReadOnlySpan<double> result)
    {
        foreach (double number in result)
        {
            if (!double.IsFinite(number) && !IsExpected(number))
            {
                throw Overflow(isSingle);
            }
        }
    }

    private bool IsExpected(double number) =>
        _inputHasInfinity
        || (AllowsNaN && double.IsNaN(number))
        || (AllowsNegativeInfinity && double.IsNegativeInfinity(number));
}
