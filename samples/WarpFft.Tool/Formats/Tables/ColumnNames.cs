using System.Text.RegularExpressions;
using WarpFft.Tool.Data;

namespace WarpFft.Tool.Formats.Tables;

/// <summary>What the name of a column says about its content.</summary>
internal static partial class ColumnNames
{
    public static bool IsTime(string name) => IsDate(name) || SplitWords(name).Any(word =>
        word is "t" or "time" or "timestamp" or "elapsed" or "zeit" or "temps" or "tiempo" or "tempo" or "tijd");

    public static bool IsDate(string name) => SplitWords(name).Any(word => word is "date" or "datetime" or "datum");

    public static bool IsIndex(string name) => name == "#" || (SplitWords(name) is [_, ..] words && words.All(word =>
        word is "index" or "idx" or "sample" or "samples" or "sequence" or "seq" or "n" or "no" or "nr" or "number"
            or "row" or "bin" or "id" or "frame" or "point"));

    /// <summary>Whether the name is that of a column that says which sensor each row came from.</summary>
    public static bool IsSensor(string name) => SplitWords(name) is [_, ..] words && words.All(word =>
        word is "sensor" or "channel" or "chan" or "ch" or "device" or "station" or "node" or "probe" or "axis"
            or "source" or "tag" or "id" or "no" or "nr" or "number");

    /// <summary>
    /// Whether the name is that of a plot's horizontal axis, such as <c>X_Value</c> or <c>x-axis</c>.
    /// </summary>
    public static bool IsHorizontalAxis(string name) => SplitWords(name) is ["x", "value" or "values" or "axis"];

    public static bool IsFrequency(Label label) =>
        label.Unit.ToUpperInvariant() is "HZ" or "KHZ" or "MHZ" or "GHZ"
        || SplitWords(label.Name).Any(word => word is "frequency" or "freq" or "frequenz" or "hz");

    /// <summary>Whether two adjacent columns are the real and imaginary parts of one signal.</summary>
    public static bool AreComplexParts(Label first, Label second) =>
        (Normalise(first.Name), Normalise(second.Name)) is ("REAL", "IMAGINARY" or "IMAG") or ("RE", "IM")
        || ((first.Name, second.Name) is ("I", "Q") or ("i", "q") && first.Unit == second.Unit);

    /// <summary>The name in upper case and without white space, for comparisons.</summary>
    public static string Normalise(string name) =>
        string.Concat(name.Where(character => !char.IsWhiteSpace(character))).ToUpperInvariant();

    /// <summary>The words of a name in lower case, whether spaces, underscores or capitals divide them.</summary>
    public static string[] SplitWords(string name) =>
        [.. Word().Matches(name).Select(word => word.Value.ToLowerInvariant())];

    [GeneratedRegex(@"\p{Lu}?\p{Ll}+|\p{Lu}+(?!\p{Ll})")]
    private static partial Regex Word();
}
