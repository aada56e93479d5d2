namespace WarpFft.Benchmarks;

/// <summary>The named lists of problems.</summary>
internal static class Suites
{
    public static IReadOnlyDictionary<string, string[]> All { get; } = new Dictionary<string, string[]>
    {
        ["one-pass"] =
        [
            .. BothPrecisions("c2c", 256, 1000, 1001, 1024, 1920, 4096, 8192, 10000),
            .. BothPrecisions("r2c", 1000, 1024, 2000, 4096, 10000, 16384),
        ],
        ["host"] = ["pinned:r2c:f64:4096@8192"],
    };

    private static IEnumerable<string> BothPrecisions(string kind, params int[] lengths) =>
        lengths.SelectMany(length => new[] { $"{kind}:f32:{length}", $"{kind}:f64:{length}" });
}
