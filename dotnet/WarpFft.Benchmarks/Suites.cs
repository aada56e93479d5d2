namespace WarpFft.Benchmarks;

/// <summary>
/// The named lists of problems. Running the suite <c>x</c> also runs every suite <c>x-*</c>, each with its own summary.
/// </summary>
internal static class Suites
{
    private static readonly int[] s_wideLengths =
        [16, 64, 127, 1009, 4099, 16384, 32768, 44100, 48000, 65536, 65537, 1_000_000, 1 << 20, 1 << 24];

    private static readonly int[] s_powersOfTwo = [64, 256, 1024, 4096, 65536, 1 << 20];
    private static readonly int[] s_otherLengths = [1000, 1009, 44100];

    private static readonly string[] s_cpuAudio = ["cpu-mel", "cpu-resample", "reverb"];

    private static readonly string[] s_singleItems =
    [
        .. Problems("c2c:f32", "1024@1 4096@1 16384@1 65536@1 1048576@1 256x256@1 512x512@1 1024x1024@1 128x128x128@1"),
        .. Problems("r2c:f32", "4096@1 44100@1 262144@1 512x512@1 1080x1920@1 4096x4096@1 4096@16 4096@256"),
        .. Problems("r2c:f64", "4096@1 65536@1 1000000@1 256x256x256@1"),
        .. Problems("c2c:f64", "1024@64 4099@4 512x512@1"),
    ];

    public static IReadOnlyDictionary<string, string[]> All { get; } = new Dictionary<string, string[]>
    {
        ["one-pass"] =
        [
            .. BothPrecisions("c2c", 256, 1000, 1001, 1024, 1920, 4096, 8192, 10000),
            .. BothPrecisions("r2c", 1000, 1024, 2000, 4096, 10000, 16384),
        ],
        ["wide"] =
        [
            .. BothPrecisions("c2c", s_wideLengths),
            .. BothPrecisions("r2c", s_wideLengths),
            "c2c:f32:2048x2048@16",
            "c2c:f32:1080x1920@32",
            "c2c:f32:256x256x256@4",
        ],
        ["random"] = RandomProblems(new Random(1)),
        ["planes"] =
        [
            "c2c:f32:32x32",
            "c2c:f32:64x64",
            "c2c:f32:128x128",
            "c2c:f32:16x16x16",
            "r2c:f32:64x64",
            "r2c:f32:128x128",
            "c2c:f64:64x64",
        ],
        ["planes-dct"] = ["dct:f32:8x8"],
        ["real"] =
        [
            .. Problems("c2r:f32", "1000 1024 44100 65536 1048576 1080x1920 4096x4096 256x256x256"),
            .. Problems("r2c:f32", "1080x1920 4096x4096 256x256x256"),
            .. Problems("c2r:f64", "1000 65536 1080x1920"),
            .. Problems("r2c:f64", "4096x4096 256x256x256"),
        ],
        ["single"] = s_singleItems,
        ["single-captured"] = [.. s_singleItems.Select(problem => $"captured:{problem}")],
        ["untuned"] =
        [
            .. Problems("c2c:f32", "24x40 48x48 96x100 12x12x12 20x64x64 3000@1 20000@1 480x640@1 64x64x64@1"),
            .. Problems("c2c:f64", "30x50 8x8x8 2048@1 100000@1"),
            .. Problems("r2c:f32", "28x28 100x100 720x1280 2160x3840 48000@1 720x1280@1 2048@32"),
            .. Problems("r2c:f64", "48x96 131072@1"),
            .. Problems("c2r:f32", "96x96 2000 96000 2048x2048 100x200x200 1024x1024@1"),
            .. Problems("c2r:f64", "32x32 600x800"),
        ],
        ["fir"] = ["fir:f32:67108864/96000@1"],
        ["fused"] = [.. FramedProblems(""), "convolve:f32:4096", "convolve:f64:4096"],
        ["fused-detrended"] = [.. FramedProblems("detrended:")],
        ["pipelines"] = PipelineGraphs.Names,
        ["audio"] = ["mel", .. s_cpuAudio],
        ["images"] = ImageBenchmark.Names,
        ["solve"] = [.. BothPrecisions("solve", 8, 16, 32)],
        ["solve-large"] = [.. BothPrecisions("solve", 128), "solve:f32:4096@1", "solve:f64:4096@1"],
        ["wavelet"] = ["dwt:f32:1048576", "dwt:f32:2048x2048", "idwt:f32:1048576", "idwt:f32:2048x2048"],
        ["kernel"] = ["launch", "copy"],
        ["host"] = ["pinned:r2c:f64:4096@8192", "array:r2c:f64:4096@8192"],
        ["auto"] =
        [
            "array:r2c:f64:256@1",
            "array:r2c:f64:4096@1",
            "array:r2c:f64:4096@16",
            "array:c2c:f32:65536@1",
            "array:c2c:f32:1024@256",
            "array:c2c:f64:1048576@1",
            "array:c2c:f64:4099@256",
            "array:r2c:f64:4096@512",
            "array:c2c:f32:1080x1920@4",
            "array:r2c:f64:4096@8192",
            "array:r2c:f64:4096@32768",
            "pinned:r2c:f64:4096@64",
            "pinned:r2c:f64:4096@8192",
        ],
        ["auto-routines"] =
        [
            "array:solve:f64:8@1",
            "array:solve:f64:8@4096",
            "array:solve:f32:32@64",
            "array:solve:f64:32@4096",
            "array:solve:f64:128@64",
            "array:solve:f64:256@1",
            "array:solve:f64:1024@1",
            "array:solve:f64:4096@1",
            "array:dwt:f64:4096@1",
            "array:dwt:f32:1048576@16",
            "array:dwt:f32:2048x2048@1",
            "array:denoise:f64:1048576@1",
        ],
        ["cpu-one-call"] = ["amplitude:f32:1024@1", "amplitude:f64:1024@1"],
        ["cpu-audio"] = s_cpuAudio,
        ["cpu-pipelines"] = PipelineGraphs.Names,
        ["cpu-mkl"] =
        [
            .. RowAndBatch("c2c", 64, 256, 400, 1000, 1024, 4096, 16384),
            .. RowAndBatch("r2c", 400, 512, 1024, 4096),
            .. OneItem("inverse:c2c", "64 256 400 1000 1024 4096 16384"),
            .. OneItem("c2r", "400 512 1024 4096"),
            .. OneItem("c2c", "48000 1048576 512x512"),
            .. OneItem("r2c", "48000 1048576 512x512"),
        ],
        ["cpu-fftw"] = SingleTransforms([.. s_powersOfTwo.Concat(s_otherLengths).Order()]),
        ["cpu-managed"] = SingleTransforms(s_powersOfTwo),
        ["cpu-managed-other"] = SingleTransforms(s_otherLengths),
    };

    /// <summary>100 log-uniform lengths up to a million, cycling through c2c and r2c in f32 and f64.</summary>
    private static string[] RandomProblems(Random random) =>
    [
        .. Enumerable.Range(0, 100).Select(_ => (int)Math.Pow(10, 1 + (5 * random.NextDouble()))).Order()
            .Select((length, index) => $"{(index % 4 < 2 ? "c2c" : "r2c")}:f{(index % 2 == 0 ? 32 : 64)}:{length}"),
    ];

    private static IEnumerable<string> FramedProblems(string prefix) =>
        ((string[])["spectrogram:f32", "spectrogram:f64", "welch:f32", "welch:f64"]).Select(kind =>
            $"{prefix}{kind}:1024/256@262144");

    private static string[] SingleTransforms(int[] lengths) =>
        [.. lengths.Select(length => $"c2c:f64:{length}@1"), .. lengths.Select(length => $"r2c:f64:{length}@1")];

    /// <summary>
    /// Each length in both precisions, as one row and, if the row is smaller, as a batch that has 256 KiB of input.
    /// </summary>
    private static IEnumerable<string> RowAndBatch(string kind, params int[] lengths) =>
        from length in lengths
        from bits in (int[])[32, 64]
        let rowBytes = length * bits / 8 * (kind == "c2c" ? 2 : 1)
        from batch in ((int[])[1, (256 << 10) / rowBytes]).Distinct()
        select $"{kind}:f{bits}:{length}@{batch}";

    /// <summary>One item of each of the shapes, which are separated by spaces, in both precisions.</summary>
    private static IEnumerable<string> OneItem(string kind, string shapes) =>
        shapes.Split(' ').SelectMany(shape => new[] { $"{kind}:f32:{shape}@1", $"{kind}:f64:{shape}@1" });

    /// <summary>A problem for each of the shapes, which are separated by spaces.</summary>
    private static IEnumerable<string> Problems(string kindAndPrecision, string shapes) =>
        shapes.Split(' ').Select(shape => $"{kindAndPrecision}:{shape}");

    private static IEnumerable<string> BothPrecisions(string kind, params int[] lengths) =>
        lengths.SelectMany(length => new[] { $"{kind}:f32:{length}", $"{kind}:f64:{length}" });
}
