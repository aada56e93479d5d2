using System.Globalization;

namespace WarpFft.Tool.Formats.Tables;

/// <summary>Recovers a nominal rate, such as 44100 Hz or one sample in 3 ms, from an estimate of it.</summary>
internal static class RateRounding
{
    /// <summary>The relative error that a few arithmetic operations, or times of 15 digits, leave.</summary>
    private const double MinError = 2e-14;

    /// <summary>However uncertain a rate is, it is not moved by more than this share.</summary>
    private const double MaxError = 1e-3;

    /// <summary>The rate within the error whose value, or whose interval, has the fewest significant digits.</summary>
    public static double Simplest(double rate, double relativeError = 0)
    {
        double tolerance = rate * Math.Clamp(relativeError, MinError, MaxError);
        return Enumerable.Range(1, 14)
            .SelectMany(digits => new[] { Round(rate, digits), 1 / Round(1 / rate, digits) })
            .FirstOrDefault(candidate => Math.Abs(candidate - rate) <= tolerance, rate);
    }

    private static double Round(double value, int digits) =>
        double.Parse(value.ToString($"G{digits}", CultureInfo.InvariantCulture), CultureInfo.InvariantCulture);
}
