using System.Globalization;
using System.Text.RegularExpressions;
using WarpFft.Tool.Data;

namespace WarpFft.Tool.Formats.Raw;

/// <summary>The sample type of a file with no header. A complex sample is I followed by Q.</summary>
internal sealed partial record RawType(NumberFormat Format, bool IsComplex)
{
    public const string Names = "u8, s8, u16, s16, s24, s32, f32 or f64, "
        + "with c before it for IQ (cu8, cs16, cf32) and be after it for big-endian";

    /// <summary>Parses one of <see cref="Names"/>, or the name that NumPy or SigMF uses. Null if it is none.</summary>
    public static RawType? Parse(string name)
    {
        Match match = TypeName().Match(name.ToLowerInvariant() switch
        {
            "complex64" => "cf32",
            "complex128" => "cf64",
            string other => other,
        });
        if (!match.Success)
        {
            return null;
        }

        NumberKind kind = match.Groups["kind"].Value[0] switch
        {
            'u' => NumberKind.Unsigned,
            'f' => NumberKind.Float,
            _ => NumberKind.Signed,
        };
        int bytes = int.Parse(match.Groups["bits"].Value, CultureInfo.InvariantCulture) / 8;
        var format = new NumberFormat(kind, bytes, match.Groups["order"].Value == "be") { IsScaled = true };
        return format.IsValid ? new RawType(format, match.Groups["complex"].Success) : null;
    }

    /// <summary>The type that a file's extension names, as in burst.cu8, or null if it names none.</summary>
    public static RawType? FromExtension(string? path) =>
        Path.GetExtension(path) is ['.', .. string extension] ? Parse(extension) : null;

    public SignalArray Read(InputSource source, int channels)
    {
        long frameBytes = (long)channels * Format.Bytes * (IsComplex ? 2 : 1);
        (long frames, long spareBytes) = Math.DivRem(source.Stream.Length, frameBytes);
        if (frames > 0 && spareBytes > 0)
        {
            source.Warn($"Its last {spareBytes} bytes are not a whole sample, and were left out. "
                + "Check --raw and --channels.");
        }

        source.Stream.Position = 0;
        return StoredArray.OpenChannels(source.Stream, Format, channels, frames, IsComplex);
    }

    [GeneratedRegex("^((?<complex>c)|r)?(?<kind>u|s|i|f|uint|int|float)(?<bits>8|16|24|32|64)_?(?<order>le|be)?$")]
    private static partial Regex TypeName();
}
