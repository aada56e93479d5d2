namespace WarpFft.Tests.Images;

/// <summary>
/// What image jobs promise beyond their references: hard data, missing pixels, cancellation and errors.
/// </summary>
public class ImagingTests
{
    private const int Rows = 37;
    private const int Columns = 50;

    private static readonly ImageShape s_shape = new(Rows, Columns);
    private static readonly double[] s_scene = ReferenceTests.Pixels(Rows * Columns, 1);
    private static readonly float[,] s_blur = { { 1, 2, 1 }, { 2, 4, 2 }, { 1, 2, 1 } };

    [Theory]
    [MemberData(nameof(TestDevices.All), MemberType = typeof(TestDevices))]
    public void AKnownShiftOfANoisyImageIsRecoveredAndUndone(TestDevice testDevice) => testDevice.Run(device =>
    {
        var random = new Random(1);
        (bool, double, double)[] cases = [(true, 0, 1e-20), (true, 0, 1e20), (false, 1e6, 1)];
        foreach ((bool isWhitened, double offset, double scale) in cases)
        {
            var options = new RegistrationOptions { Device = device, UpsampleFactor = 20, IsWhitened = isWhitened };
            var shift = new ImageShift((30 * random.NextDouble()) - 15, (40 * random.NextDouble()) - 20);
            double[] moved = Imaging.Shift(s_scene, s_shape, [shift], options);
            float[,] Image(IEnumerable<double> pixels) =>
                ToMatrix(pixels.Select(pixel => (float)((pixel + offset) * scale)));
            ImageShift found =
                Imaging.Register(
                    Image(s_scene), Image(moved.Select(pixel => pixel + (40 * random.NextDouble()))), options);
            Assert.Equal(-shift.Rows, found.Rows, 1.0 / 20);
            Assert.Equal(-shift.Columns, found.Columns, 1.0 / 20);
            Assert.InRange(found.Confidence, 0.8, 1);
        }

        double[,] rolled = Imaging.Shift(ToMatrix(s_scene), new ImageShift(3, 25));
        Assert.Equal(s_scene[0], rolled[3, 25], 1e-9);
        ImageShift whole = Imaging.Register(ToMatrix(s_scene), rolled, new RegistrationOptions { Device = device });
        Assert.Equal((-3, 25), (whole.Rows, whole.Columns));
        Assert.Equal(1, whole.Confidence, 1e-9);

        // Most bins of a square are 0, and do not count against the confidence.
        double[,] square =
            ToMatrix(s_scene.Select((_, index) => index < 9 * Columns && index % Columns < 10 ? 1.0 : 0));
        Assert.Equal(1, Imaging.Register(square, Imaging.Shift(square, new ImageShift(3, 4))).Confidence, 1e-3);
    });

    /// <summary>Without a taper, as in scikit-image, the edges of these crops give a shift of about 0.</summary>
    [Theory]
    [MemberData(nameof(TestDevices.All), MemberType = typeof(TestDevices))]
    public void CropsOfASmoothSceneGiveTheirShift(TestDevice testDevice) => testDevice.Run(device =>
    {
        (int[] Sizes, ImageShift[] Shifts)[] cases =
        [
            ([400], [new(0, 7.3), new(0, -0.6)]),
            ([120, 160], [new(5.2, -8.4), new(0, 6), new(0.6, -0.4), new(0, 0)]),
            ([64, 72, 80], [new(2, -1.5, 3.2)]),
        ];
        foreach ((int[] sizes, ImageShift[] shifts) in cases)
        {
            var shape = new ImageShape(sizes);
            float[] reference = SmoothScene(sizes, default);

            // The frames are also dimmer than the reference.
            float[] frames = [.. shifts.SelectMany(shift => SmoothScene(sizes, shift)).Select(pixel => pixel / 3)];
            foreach (int factor in (int[])[1, 20])
            {
                var options = new RegistrationOptions { Device = device, UpsampleFactor = factor };
                double Tolerance(double distance) => (0.5 / factor) + 0.05 + (0.07 * Math.Abs(distance));
                Assert.All(shifts.Zip(Imaging.Register<float>(reference, frames, shape, options)), pair =>
                {
                    Assert.Equal(pair.First.Planes, pair.Second.Planes, Tolerance(pair.First.Planes));
                    Assert.Equal(pair.First.Rows, pair.Second.Rows, Tolerance(pair.First.Rows));
                    Assert.Equal(pair.First.Columns, pair.Second.Columns, Tolerance(pair.First.Columns));
                    Assert.InRange(pair.Second.Confidence, 0.5, 1);
                });
            }
        }
    });

    /// <summary>The ends of some of these recordings differ by no more than two neighbouring samples do.</summary>
    [Fact]
    public void TheDelayOfALowPitchedRecordingIsFound() => Assert.All(Enumerable.Range(0, 40), seed =>
    {
        var random = new Random(seed);
        (double Frequency, double Phase)[] tones =
            [.. Enumerable.Range(0, 100).Select(_ => (0.13 * random.NextDouble(), 7 * random.NextDouble()))];
        double Sample(int time) => Math.Round(800 * tones.Sum(tone => Math.Sin((tone.Frequency * time) + tone.Phase)));
        double[] sound = [.. Enumerable.Range(0, 2020).Select(Sample)];
        ImageShift shift = Imaging.Register<double>(sound.AsSpan(..2000), sound.AsSpan(20..), new ImageShape(2000))[0];
        Assert.Equal(20, shift.Columns, 1.0);
    });

    /// <summary>A taper would lose most of what these frames share with the reference.</summary>
    [Theory]
    [MemberData(nameof(TestDevices.All), MemberType = typeof(TestDevices))]
    public void CircularShiftsOfASmoothSceneStayExact(TestDevice testDevice) => testDevice.Run(device =>
    {
        var shape = new ImageShape(120, 160);
        double[] reference = [.. SmoothScene([120, 160], default).Select(pixel => (double)pixel)];
        ImageShift[] shifts = [new(55, -70), new(0, 64), new(-3, 0)];
        double[] frames = Imaging.Shift([.. reference, .. reference, .. reference], shape, shifts);
        var options = new RegistrationOptions { Device = device, UpsampleFactor = 100 };
        Assert.All(shifts.Zip(Imaging.Register<double>(reference, frames, shape, options)), pair =>
        {
            Assert.Equal((-pair.First.Rows, -pair.First.Columns), (pair.Second.Rows, pair.Second.Columns));
            Assert.Equal(1, pair.Second.Confidence, 1e-9);
        });
    });

    /// <summary>
    /// The image has unit noise on a level of 1,000, where scikit-image scores over 1, and a flat half.
    /// </summary>
    [Theory]
    [MemberData(nameof(TestDevices.All), MemberType = typeof(TestDevices))]
    public void ATemplateIsFoundOnALargeOffsetAndFlatWindowsScoreZero(TestDevice testDevice) => testDevice.Run(device =>
    {
        var options = new ExecutionOptions { Device = device };
        float[,] image =
            ToMatrix(s_scene.Select((pixel, index) => index % Columns < 25 ? 3.3f : 1000 + (float)(pixel / 74)));
        float[,] template = new float[9, 12];
        foreach (int index in Enumerable.Range(0, template.Length))
        {
            template[index / 12, index % 12] = image[20 + (index / 12), 31 + (index % 12)];
        }

        float[,] scores = Imaging.MatchTemplate(image, template, options);
        Assert.Equal((Rows - 8, Columns - 11), (scores.GetLength(0), scores.GetLength(1)));
        Assert.All(scores.Cast<float>(), score => Assert.InRange(score, -1, 1));
        Assert.All(Enumerable.Range(0, (Rows - 8) * 14), index => Assert.Equal(0, scores[index / 14, index % 14]));
        TemplateMatch best = Imaging.FindTemplate(image, template, options);
        Assert.Equal((0, 20, 31), (best.Plane, best.Row, best.Column));
        Assert.Equal(1, best.Score, 1e-4);

        byte[,] flat = new byte[5, 5];
        Assert.All(
            Imaging.MatchTemplate(flat, new byte[,] { { 1, 2 } }, options).Cast<float>(),
            score => Assert.Equal(0, score));
    });

    [Theory]
    [MemberData(nameof(TestDevices.All), MemberType = typeof(TestDevices))]
    public void AFrameWithANanIsReportedAndItsNeighboursAreUnharmed(TestDevice testDevice) => testDevice.Run(device =>
    {
        var options = new RegistrationOptions { Device = device, UpsampleFactor = 4 };
        foreach (float missing in (float[])[float.NaN, float.PositiveInfinity])
        {
            float[] scene = s_scene.As<float>();
            float[] frames = [.. scene, .. scene, .. scene];
            frames[scene.Length + 100] = missing;
            ImageShift[] shifts = Imaging.Register<float>(scene, frames, s_shape, options);
            Assert.Equal([0, double.NaN, 0], shifts.Select(shift => shift.Rows));
            Assert.Equal([false, true, false], shifts.Select(shift => double.IsNaN(shift.Confidence)));
            TemplateMatch[] matches =
                Imaging.FindTemplate<float>(frames, s_shape, scene.AsSpan(53, 9), new(1, 9), options);
            Assert.Equal([(1, 3), (-1, -1), (1, 3)], matches.Select(match => (match.Row, match.Column)));
            Assert.True(double.IsNaN(matches[1].Score));
            float[] sharp = Imaging.RichardsonLucy<float>(frames, s_shape, [1, 2, 1], new(1, 3), 2, options);
            Assert.Equal(frames.Select((_, index) => index / scene.Length == 1), sharp.Select(float.IsNaN));
        }
    });

    /// <summary>The expected marks are those of the same convolution of an indicator.</summary>
    [Theory]
    [MemberData(nameof(TestDevices.All), MemberType = typeof(TestDevices))]
    public void AMissingVoxelSpoilsOnlyWhatTheFilterReaches(TestDevice testDevice) => testDevice.Run(device =>
    {
        var random = new Random(2);
        foreach (PadMode edge in Enum.GetValues<PadMode>())
        {
            var shape = new ImageShape(random.Next(4, 9), random.Next(4, 20), random.Next(4, 30));
            var filterShape = new ImageShape(random.Next(1, 4), random.Next(1, 10), random.Next(1, 10));
            var options =
                new ConvolutionOptions { Device = device, Edge = edge, Mode = (ConvolutionMode)random.Next(2) };
            float[] taps = [.. Enumerable.Repeat(1f, filterShape.PixelCount)];
            byte[] isMissing = new byte[shape.PixelCount];
            isMissing[0] = isMissing[random.Next(isMissing.Length)] = 1;
            float[] volume = Array.ConvertAll(isMissing, mark => mark == 1 ? float.PositiveInfinity : 1);
            Assert.Equal(
                Signal.Convolve(isMissing, shape, taps, filterShape, options).Select(count => count > 0.5),
                Signal.Convolve(volume, shape, taps, filterShape, options).Select(float.IsNaN));
        }
    });

    [Fact]
    public void AnEdgeModeAppliesToLinesAndTo2DArrays()
    {
        var options = new ConvolutionOptions { Mode = ConvolutionMode.Same, Edge = PadMode.Edge };
        Assert.Equal([4, 7, 10], Signal.Convolve([1.0, 2, 4], [1.0, 1, 1], options), (a, b) => Math.Abs(a - b) < 1e-12);
        float[,] ones = ToMatrix(s_scene.Select(_ => 1f));
        Assert.All(Signal.Convolve(ones, s_blur, options).Cast<float>(), sum => Assert.Equal(16, sum, 1e-4));
    }

    /// <summary>
    /// Far from the points, the blurred estimate is only rounding. The iteration must conserve the light.
    /// </summary>
    [Theory]
    [MemberData(nameof(TestDevices.All), MemberType = typeof(TestDevices))]
    public void PointsOnBlackAreSharpenedAtAnyScale(TestDevice testDevice) => testDevice.Run(device =>
    {
        foreach (float level in (float[])[1e-20f, 3e4f])
        {
            float[,] points = ToMatrix(s_scene.Select((_, index) => index is 520 or 1230 ? level : 0));
            float[,] blurred = Signal.Convolve(points, s_blur, new ConvolutionOptions { Mode = ConvolutionMode.Same });
            float[,] sharp = Imaging.RichardsonLucy(blurred, s_blur, 30, new ExecutionOptions { Device = device });
            Assert.Equal(32, sharp.Cast<float>().Sum(pixel => Math.Abs(pixel / level)), 0.01);
            Assert.InRange(sharp[10, 20] / level, 15, 16.01);
        }

        Assert.Equal(
            Imaging.RichardsonLucy(ToMatrix(s_scene.Select(pixel => (float)Math.Max(0, pixel - 100))), s_blur),
            Imaging.RichardsonLucy(ToMatrix(s_scene.Select(pixel => (float)pixel - 100)), s_blur));
        Assert.All(Imaging.RichardsonLucy(new byte[4, 4], s_blur, 2).Cast<float>(), pixel => Assert.Equal(0, pixel));
    });

    [Theory]
    [MemberData(nameof(TestDevices.All), MemberType = typeof(TestDevices))]
    public void IterationsReportProgressAndCanBeCancelled(TestDevice testDevice) => testDevice.Run(device =>
    {
        var options = new ExecutionOptions { Device = device };
        using var cancellation = new CancellationTokenSource();
        double[] sharp = new double[s_scene.Length];
        ImagePlan<double, double> endless =
            ImagePlan.ForDouble.RichardsonLucy(s_shape, [1, 1], new(1, 2), int.MaxValue, options);
        double reported = 0;
        var progress = new Reporter(fraction =>
        {
            reported = fraction;
            cancellation.Cancel();
        });
        Task call = endless.RunAsync(s_scene, sharp, progress, cancellation.Token);
        endless.Dispose();
        Assert.ThrowsAny<OperationCanceledException>(() => call.GetAwaiter().GetResult());
        Assert.InRange(reported, double.Epsilon, 0.5);

        using ImagePlan<double, double> plan =
            ImagePlan.ForDouble.RichardsonLucy(s_shape, [1, 1], new(1, 2), 2, options);
        plan.RunAsync(s_scene, sharp).GetAwaiter().GetResult();
        Assert.Equal(Imaging.RichardsonLucy(s_scene, s_shape, [1, 1], new(1, 2), 2, options), sharp);
        using DeviceBuffer<double> buffer = device.Upload(s_scene);
        using DeviceBuffer<double> view = buffer.Slice(0, buffer.Length);
        Assert.Throws<ArgumentException>("destination", () => plan.Run(buffer, view));
    });

    [Fact]
    public void PlansAndDestinationFormsTake2DArrays()
    {
        double[,] image = ToMatrix(s_scene);
        Complex[,] expected = Fft.ForwardReal(image);
        var bins = new Complex[Rows, (Columns / 2) + 1];
        double[,] back = new double[Rows, Columns];
        Fft.ForwardReal(image, bins);
        Fft.InverseReal(bins, back);
        Assert.Equal(expected, bins);
        Assert.Equal(image[5, 7], back[5, 7], 1e-9);
        Fft.Forward(bins, bins);
        Fft.Inverse(bins, bins);
        Assert.InRange((expected[5, 7] - bins[5, 7]).Magnitude, 0, 1e-8);

        using var plan = FftPlan.ForDouble(new FftShape(Rows, Columns));
        plan.Forward(image, bins);
        plan.Inverse(bins, back);
        Assert.Equal(image[7, 5], back[7, 5], 1e-9);
        using var doubling = SignalPlan.ForDouble.Convolve(Rows, Columns, new double[,] { { 2 } });
        doubling.Run(image, back);
        Assert.Equal(2 * image[7, 5], back[7, 5], 1e-9);

        double[,] transposed = new double[Columns, Rows];
        Assert.Throws<ArgumentException>("input", () => plan.Forward(transposed, bins));
        Assert.Throws<ArgumentException>("destination", () => doubling.Run(image, transposed));
        Assert.Throws<ArgumentException>(
            "destination", () => Fft.ForwardReal(image, new Complex[bins.GetLength(1), Rows]));
    }

    [Fact]
    public void AWrongArgumentGetsAnErrorThatSaysSo()
    {
        float[,] image = ToMatrix(s_scene.As<float>());
        var valid = new ConvolutionOptions { Mode = ConvolutionMode.Valid, Edge = PadMode.Wrap };
        (string? Parameter, string Cause, Action Call)[] cases =
        [
            ("image", "size of the reference, 37 x 50, but is 3 x 3", () => Imaging.Register(image, s_blur)),
            ("images", "whole images", () => Imaging.Register<double>(s_scene, s_scene.AsSpan(1), s_shape)),
            ("reference", "finite", () => Imaging.Register(new[,] { { double.NaN } }, new double[1, 1])),
            ("options", "1000", () => Imaging.Register(
                image, image, new RegistrationOptions { UpsampleFactor = 1001 })),
            ("reference", "flat", () => Imaging.Register(new byte[2, 2], new byte[2, 2])),
            ("template", "no larger", () => Imaging.MatchTemplate(s_blur, image)),
            ("template", "flat", () => Imaging.FindTemplate(image, new float[,] { { 7, 7 } })),
            ("psf", "sum above 0", () => Imaging.RichardsonLucy(image, new float[,] { { 1, -1 } })),
            ("psf", "sum above 0", () => Imaging.Wiener(image, new float[,] { { 1, -2 } }, 1)),
            ("psf", "no larger", () => Imaging.Wiener(s_blur, image, 1)),
            ("balance", "above 0", () => Imaging.Wiener(image, s_blur, 0)),
            ("iterations", "from 1", () => Imaging.RichardsonLucy(image, s_blur, 0)),
            ("value", "stride must be from 50", () => _ = new ImageShape(Rows, Columns) { RowStride = 49 }),
            ("shape", "from 1 to 3", () => ImagePlan.ForByte.Shift(new ImageShape(2, 2, 2, 2))),
            ("shifts", "1", () => Imaging.Shift(s_scene, s_shape, [])),
            (null, "Int32", () => Imaging.Register(new int[2, 2], new int[2, 2])),
            ("filter", "same count of axes", () => Signal.Convolve(s_scene, s_shape, [1.0], new ImageShape(1))),
            ("options", "Full and Same", () => Signal.Convolve(image, s_blur, valid)),
        ];
        Assert.All(cases, each =>
        {
            ArgumentException failure = Assert.ThrowsAny<ArgumentException>(each.Call);
            Assert.Contains(each.Cause, failure.Message);
            Assert.Equal(each.Parameter, failure.ParamName);
        });
    }

    /// <summary>A crop from that corner of an endless scene: a slope, and waves of 6 pixels or longer.</summary>
    private static float[] SmoothScene(int[] sizes, ImageShift corner)
    {
        var random = new Random(5);
        double Frequency() => (2 * random.NextDouble()) - 1;
        (double Planes, double Rows, double Columns, double Phase)[] waves =
            [.. Enumerable.Range(0, 60).Select(_ => (Frequency(), Frequency(), Frequency(), 7 * random.NextDouble()))];
        int columns = sizes[^1];
        int rows = sizes.Length > 1 ? sizes[^2] : 1;
        float Pixel(int index)
        {
            double z = (index / columns / rows) + corner.Planes;
            double y = (index / columns % rows) + corner.Rows;
            double x = (index % columns) + corner.Columns;
            double texture =
                waves.Sum(wave => Math.Sin((wave.Planes * z) + (wave.Rows * y) + (wave.Columns * x) + wave.Phase));
            return (float)(100 + (0.2 * (x + y + z)) + texture);
        }

        return [.. Enumerable.Range(0, new ImageShape(sizes).PixelCount).Select(Pixel)];
    }

    private static T[,] ToMatrix<T>(IEnumerable<T> pixels)
    {
        var matrix = new T[Rows, Columns];
        foreach ((int index, T pixel) in pixels.Index())
        {
            matrix[index / Columns, index % Columns] = pixel;
        }

        return matrix;
    }
}
