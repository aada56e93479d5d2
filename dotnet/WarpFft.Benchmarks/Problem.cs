using System.Globalization;
using System.Numerics;
using System.Text.RegularExpressions;

namespace WarpFft.Benchmarks;

/// <summary>
/// One benchmark case, parsed from a string in one of the <see cref="Forms"/>. <c>Prefix</c> is "pinned", "array",
/// "captured", "inverse", "detrended" or empty. Only the first two put the data in host memory.
/// </summary>
internal sealed partial record Problem(
    string Text, string Prefix, string Kind, bool IsDouble, long[] Dimensions, int Batch)
{
    public const string Forms =
        "[pinned:|array:|captured:]c2c|r2c|c2r:f32|f64:LENGTH[xLENGTH...][@BATCH], "
            + "inverse:c2c:f32|f64:LENGTH[xLENGTH...][@BATCH], "
            + "dct:f32|f64:LENGTH[xLENGTH...][@BATCH], convolve:f32|f64:LENGTH[@BATCH], "
            + "fir:f32|f64:LENGTH/TAPS[@BATCH], "
            + "[detrended:]spectrogram|welch:f32|f64:WINDOW/HOP@FRAMES, "
            + "[array:]dwt|idwt|denoise:f32|f64:LENGTH[xLENGTH][@BATCH], [array:]solve:f32|f64:ORDER[@BATCH], "
            + "amplitude:f32|f64:LENGTH@1";

    public const int DefaultInputBytes = 512 << 20;

    private const int DefaultMatrixBytes = 128 << 20;

    /// <summary>The hop of a framed problem, or the count of a filter's taps.</summary>
    public int HopOrTaps { get; private init; }

    public bool IsFused => Kind is "spectrogram" or "welch" or "convolve";

    public bool IsDetrended => Prefix == "detrended";

    /// <summary>Whether both our calls and the peer's are captured in a CUDA graph, whose launch is timed.</summary>
    public bool IsCaptured => Prefix == "captured";

    public bool IsPinned => Prefix == "pinned";

    public bool IsReal => Kind != "c2c";

    public bool IsInverse => Kind == "c2r" || Prefix == "inverse";

    /// <summary>Options under which the timed direction is unscaled, so that no peer needs a scaling pass.</summary>
    public FftOptions Options(Device device) =>
        new() { Device = device, Norm = IsInverse ? FftNorm.Forward : FftNorm.Backward };

    /// <summary>Returns the relative L2 error between two results, and throws if rounding cannot explain it.</summary>
    public double Check<T>(ReadOnlySpan<T> ours, ReadOnlySpan<T> theirs, string peer)
        where T : INumber<T>
    {
        // Some managed libraries compute their twiddle factors by recurrence, which is less accurate.
        double limit = !IsDouble ? 2e-6 : ManagedPeers.Names.Contains(peer) ? 1e-9 : 5e-15;
        return Accuracy.Check(Text, ours, theirs, peer, limit);
    }

    public static Problem? Parse(string text)
    {
        GroupCollection parts = Syntax().Match(text).Groups;
        bool needsHopOrTaps = parts["kind"].Value is "spectrogram" or "welch" or "fir";
        if (!parts[0].Success || needsHopOrTaps != parts["hop"].Success)
        {
            return null;
        }

        long[] dimensions =
            [.. parts["length"].Captures.Select(length => long.Parse(length.Value, CultureInfo.InvariantCulture))];
        long length = dimensions[^1];
        string kind = parts["kind"].Value;
        bool isDouble = parts["bits"].Value == "64";
        long rowScalars = kind switch
        {
            "r2c" or "dct" or "fir" or "dwt" or "idwt" or "denoise" => length,
            "solve" => length * length,
            "c2r" => 2 * ((length / 2) + 1),
            _ => 2 * length,
        };
        long rowBytes = (isDouble ? 8L : 4L) * rowScalars;
        double itemBytes = dimensions[..^1].Aggregate((double)rowBytes, (bytes, count) => bytes * count);
        int batch = parts["batch"].Success
            ? int.Parse(parts["batch"].Value, CultureInfo.InvariantCulture)
            : (int)Math.Max(1, (kind == "solve" ? DefaultMatrixBytes : DefaultInputBytes) / itemBytes);
        return new Problem(text, parts["prefix"].Value, kind, isDouble, dimensions, batch)
        {
            HopOrTaps =
                parts["hop"].Success ? int.Parse(parts["hop"].Value, CultureInfo.InvariantCulture) : (int)length,
        };
    }

    [GeneratedRegex(
        "^(((?<prefix>pinned|array|captured):)?(?<kind>c2c|r2c|c2r)|(?<prefix>inverse):(?<kind>c2c)"
        + "|((?<prefix>detrended):)?(?<kind>spectrogram|welch)|(?<kind>convolve|amplitude|dct|fir)"
        + "|((?<prefix>array):)?(?<kind>dwt|idwt|denoise|solve)):"
        + "f(?<bits>32|64):(?<length>[1-9][0-9]{0,8})(x(?<length>[1-9][0-9]{0,8}))*"
        + "(/(?<hop>[1-9][0-9]{0,8}))?(@(?<batch>[1-9][0-9]{0,8}))?$")]
    private static partial Regex Syntax();
}
