using System.Text.RegularExpressions;

namespace WarpFft.Tool.Formats.Tables;

/// <summary>Reads cells that carry their unit, such as <c>0.002 s</c> or <c>12mV</c>.</summary>
internal static partial class Quantity
{
    private const string Prefixes = "pnu\u00B5\u03BCmckMG";

    private static readonly double[] s_prefixFactors = [1e-12, 1e-9, 1e-6, 1e-6, 1e-6, 1e-3, 1e-2, 1e3, 1e6, 1e9];

    /// <summary>The unit at the end of a cell, or an empty string if it has none that is known.</summary>
    public static string UnitOf(string cell)
    {
        if (cell.Length == 0 || char.IsAsciiDigit(cell[^1]) || !NumberStyle.StartsWithDigit(cell))
        {
            return "";
        }

        string unit = cell[(cell.AsSpan().LastIndexOfAnyInRange('0', '9') + 1)..].TrimStart();
        return IsUnit(unit) ? unit : "";
    }

    public static string WithoutUnit(string cell) => cell[..^UnitOf(cell).Length].TrimEnd();

    public static bool IsUnit(string text) => ScaleOf(text) is not null;

    /// <summary>The cell's value in the given unit, or NaN if it is no quantity of that kind.</summary>
    public static double Parse(string cell, string unit, NumberStyle style)
    {
        string ownUnit = UnitOf(cell);
        double number = style.Parse(cell[..^ownUnit.Length].TrimEnd());
        if (ownUnit == unit || number == 0)
        {
            return number;
        }

        return ScaleOf(ownUnit) is Scale from && ScaleOf(unit) is Scale to && from.BaseUnit == to.BaseUnit
            ? number * (from.Factor / to.Factor)
            : double.NaN;
    }

    private static Scale? ScaleOf(string unit)
    {
        if (TimeUnit.Parse(unit) is TimeUnit time)
        {
            return new Scale(time.Factor, time.BaseUnit);
        }

        if (BaseUnit().IsMatch(unit))
        {
            return new Scale(1, unit);
        }

        int prefix = unit.Length > 1 ? Prefixes.IndexOf(unit[0]) : -1;
        return prefix >= 0 && BaseUnit().IsMatch(unit.AsSpan(1)) ? new Scale(s_prefixFactors[prefix], unit[1..]) : null;
    }

    [GeneratedRegex(@"^(V|A|W|Pa|N|g|m|Hz|\u03A9|[Oo]hm|bar|rpm|%|\u00B0[CF]?|deg|dB[a-zA-Z]{0,2})$")]
    private static partial Regex BaseUnit();

    private sealed record Scale(double Factor, string BaseUnit);
}
