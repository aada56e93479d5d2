using System.Globalization;
using System.Text.RegularExpressions;
using WarpFft.Tool.Data;

namespace WarpFft.Tool.Formats.Raw;

/// <summary>The samples of a file with no header. Complex ones are interleaved I and Q.</summary>
internal sealed partial record RawType(NumberFormat Format, bool IsComplex)
{
    public const string Names = "u8, s8, u16, s16, s24, s32, f32 or f64, with c before it for IQ (cu8, cs16, cf32) and be after it for big-endian";

    /// <summary>NumPy's names work too.</summary>
    public static RawType? Parse(string name)
    {
        GroupCollection parts = Syntax().Match(name.ToLowerInvariant() switch { "complex64" => "cf32", "complex128" => "cf64", var other => other }).Groups;
        NumberKind kind = parts["kind"].Value switch { ['u', ..] => NumberKind.Unsigned, ['f', ..] => NumberKind.Float, _ => NumberKind.Signed };
        int bytes = parts[0].Success ? int.Parse(parts["bits"].Value, CultureInfo.InvariantCulture) / 8 : 0;
        var format = new NumberFormat(kind, bytes, parts["order"].Value == "be") { IsScaled = true };
        return format.IsValid ? new RawType(format, parts["complex"].Success) : null;
    }

    public SignalArray Read(Stream stream, int channels, Action<string> warn)
    {
        (long frames, long rest) = Math.DivRem(stream.Length, (long)channels * Format.Bytes * (IsComplex ? 2 : 1));
        if (frames > 0 && rest > 0)
        {
            warn($"Its last {rest} bytes are no whole sample, and were left out. Check --raw and --channels.");
        }

        stream.Position = 0;
        return StoredArray.Recording(stream, Format, channels, frames, IsComplex);
    }

    [GeneratedRegex("^(?<complex>c)?(?<kind>u|s|i|f|uint|int|float)(?<bits>8|16|24|32|64)_?(?<order>le|be)?$")]
    private static partial Regex Syntax();
}
