namespace WarpFft.Tests.Images;

/// <summary>Images that fill a large GPU, whose threads then compute several elements each.</summary>
[Trait("Slow", "yes")]
[Trait("Sanitize", "yes")]
public class LargeImageTests
{
    private const int Rows = 1103;
    private const int Columns = 1201;

    private static readonly ImageShape s_shape = new(Rows, Columns);
    private static readonly double[] s_scene = ReferenceTests.Pixels(Rows * Columns, 1);

    [Theory]
    [MemberData(nameof(TestDevices.All), MemberType = typeof(TestDevices))]
    public void ScoresAreCorrelationCoefficients(TestDevice testDevice) => testDevice.Run(device =>
    {
        const int Height = 17;
        const int Width = 24;
        const int ScoreRows = Rows - Height + 1;
        const int ScoreColumns = Columns - Width + 1;
        static double[] Window(int row, int column) =>
            [.. Enumerable.Range(row, Height).SelectMany(y => s_scene.AsSpan((y * Columns) + column, Width).ToArray())];
        static double[] Standardise(double[] values)
        {
            double mean = values.Average();
            double norm = Math.Sqrt(values.Sum(value => Math.Pow(value - mean, 2)));
            return Array.ConvertAll(values, value => (value - mean) / norm);
        }

        static byte[] ToBytes(double[] pixels) => Array.ConvertAll(pixels, pixel => (byte)pixel);
        double[] template = Window(700, 901);
        float[] scores = Imaging.MatchTemplate<byte>(
            ToBytes(s_scene), s_shape, ToBytes(template), new(Height, Width), new() { Device = device });
        double[] weights = Standardise(template);
        IEnumerable<int> lastRow = Enumerable.Range(scores.Length - ScoreColumns, ScoreColumns);
        IEnumerable<int> lastColumn = Enumerable.Range(1, ScoreRows).Select(row => (row * ScoreColumns) - 1);
        IEnumerable<int> scattered = Enumerable.Range(0, scores.Length / 997).Select(step => 997 * step);
        Assert.All(lastRow.Concat(lastColumn).Concat(scattered), place => Assert.Equal(
            Standardise(Window(place / ScoreColumns, place % ScoreColumns)).Zip(weights, (a, b) => a * b).Sum(),
            scores[place],
            1e-5));
    });

    [Theory]
    [MemberData(nameof(TestDevices.All), MemberType = typeof(TestDevices))]
    public void AMissingPixelIsMarkedInItsOwnCallOnly(TestDevice testDevice) => testDevice.Run(device =>
    {
        (int Row, int Column)[] missing = [(0, 0), (600, 77), (Rows - 1, Columns - 3)];
        var options = new ConvolutionOptions { Device = device, Mode = ConvolutionMode.Same };
        using SignalPlan<float, float> plan =
            SignalPlan.ForSingle.Convolve(s_shape, [.. Enumerable.Repeat(1f, 35)], new(5, 7), options);
        float[] whole = s_scene.As<float>();
        float[] damaged = [.. whole];
        Array.ForEach(missing, pixel => damaged[(pixel.Row * Columns) + pixel.Column] = float.NaN);
        bool IsReached(int index) => missing.Any(pixel =>
            Math.Abs((index / Columns) - pixel.Row) <= 2 && Math.Abs((index % Columns) - pixel.Column) <= 3);

        float[] result = new float[whole.Length];
        IEnumerable<int> indices = Enumerable.Range(0, result.Length);
        foreach (float[] image in (float[][])[whole, damaged, whole])
        {
            plan.Run(image, result);
            Assert.Equal(
                indices.Where(index => image == damaged && IsReached(index)),
                indices.Where(index => float.IsNaN(result[index])));
        }
    });
}
