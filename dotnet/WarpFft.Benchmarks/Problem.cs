using System.Globalization;
using System.Text.RegularExpressions;

namespace WarpFft.Benchmarks;

/// <summary>A problem string: <c>[pinned:]c2c|r2c|c2r:f32|f64:LENGTH[xLENGTH...][@BATCH]</c>.</summary>
internal sealed partial record Problem(string Text, bool IsPinned, string Kind, bool IsDouble, long[] Dimensions, int Batch)
{
    private const int DefaultInputBytes = 512 << 20;

    public bool IsReal => Kind != "c2c";

    public bool IsInverse => Kind == "c2r";

    public static Problem? Parse(string text)
    {
        GroupCollection parts = Syntax().Match(text).Groups;
        if (!parts[0].Success)
        {
            return null;
        }

        long[] dimensions = [.. parts["length"].Captures.Select(length => long.Parse(length.Value, CultureInfo.InvariantCulture))];
        long length = dimensions[^1];
        string kind = parts["kind"].Value;
        bool isDouble = parts["bits"].Value == "64";
        long rowBytes = (isDouble ? 8L : 4L) * kind switch { "r2c" => length, "c2r" => 2 * ((length / 2) + 1), _ => 2 * length };
        double itemBytes = dimensions[..^1].Aggregate((double)rowBytes, (bytes, count) => bytes * count);
        int batch = parts["batch"].Success
            ? int.Parse(parts["batch"].Value, CultureInfo.InvariantCulture)
            : (int)Math.Max(1, DefaultInputBytes / itemBytes);
        return new Problem(text, parts["pinned"].Success, kind, isDouble, dimensions, batch);
    }

    [GeneratedRegex("^(?<pinned>pinned:)?(?<kind>c2c|r2c|c2r):f(?<bits>32|64):(?<length>[1-9][0-9]{0,8})(x(?<length>[1-9][0-9]{0,8}))*(@(?<batch>[1-9][0-9]{0,8}))?$")]
    private static partial Regex Syntax();
}
