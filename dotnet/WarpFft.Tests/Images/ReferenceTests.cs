using System.Text.Json;
using System.Text.Json.Serialization;

namespace WarpFft.Tests.Images;

/// <summary>Every image job against scikit-image or SciPy, in the cases of <c>skimage_cases.py</c>.</summary>
public class ReferenceTests
{
    private const int Images = 2;
    private const int WayCount = 8;

    private static readonly ImageShift[] s_shifts = [new(0.3, -2.25, 4.5), new(-1, 0.5, -0.7)];

    private static readonly JsonSerializerOptions s_json =
        new(JsonSerializerOptions.Web) { Converters = { new JsonStringEnumConverter() } };

    private static readonly string[] s_lines =
        [.. File.ReadLines(Path.Combine(AppContext.BaseDirectory, "Images", "skimage-cases.jsonl")).Skip(1)];

    [Fact]
    public void EveryJobMatchesItsReferenceOnTheCpu() =>
        Verify(Device.Cpu, from line in s_lines from way in Enumerable.Range(0, WayCount) select (line, way));

    [Theory]
    [Trait("Slow", "yes")]
    [MemberData(nameof(TestDevices.Gpus), MemberType = typeof(TestDevices))]
    public void EveryJobMatchesItsReferenceOnAGpu(TestDevice testDevice) =>
        testDevice.Run(device => Verify(device, RoundRobin()));

    [Fact]
    [Trait("Sanitize", "yes")]
    public void ASampleOfJobsMatchesItsReferenceOnAGpu() =>
        Verify(Target.Gpu.GetDevice(), RoundRobin().Where((_, index) => index % 7 == 3));

    /// <summary>Noise of whole numbers from 0 to 255.</summary>
    internal static double[] Pixels(int count, int seed) =>
        Array.ConvertAll(Fingerprint.Noise(count, seed), number => Math.Floor(256 * (number + 0.25)));

    private static IEnumerable<(string, int)> RoundRobin() => s_lines.Select((line, index) => (line, index % WayCount));

    /// <summary>A way is a type of pixel, with either dense spans or device buffers with a row stride.</summary>
    private static void Verify(Device device, IEnumerable<(string Line, int Way)> runs) => Sweep.Run([.. runs], run =>
    {
        Case job = JsonSerializer.Deserialize<Case>(run.Line, s_json)!;
        bool usesBuffers = run.Way % 2 == 1;
        double[] values = (run.Way / 2) switch
        {
            0 => Run(ImagePlan.ForDouble, job, device, usesBuffers),
            1 => Run(ImagePlan.ForSingle, job, device, usesBuffers),
            2 => Run(ImagePlan.ForByte, job, device, usesBuffers),
            _ => Run(ImagePlan.ForUInt16, job, device, usesBuffers),
        };
        Fingerprint.Verify(job.Values, values, run.Way / 2 == 0 ? 1e-9 : 1e-4, "values");
    });

    private static double[] Run<TPixel, TReal>(
        ImagePlanner<TPixel, TReal> planner, Case job, Device device, bool usesBuffers)
        where TPixel : unmanaged, INumber<TPixel>
        where TReal : unmanaged
    {
        var shape = new ImageShape(job.Shape) { RowStride = job.Shape[^1] + (usesBuffers ? 3 : 0) };
        var patternShape = new ImageShape(job.Pattern ?? job.Shape);
        double[] pattern = Pixels(patternShape.PixelCount, 2);
        TReal[] taps = Array.ConvertAll(pattern, pixel => pixel / 256).As<TReal>();

        // The gaps hold NaN where the type has it, and the last row has none.
        TPixel[] Store(double[] pixels) =>
        [
            .. pixels.Chunk(job.Shape[^1])
                .SelectMany(row => row.Concat(Enumerable.Repeat(double.NaN, shape.RowStride - row.Length)))
                .SkipLast(shape.RowStride - job.Shape[^1])
                .Select(TPixel.CreateSaturating),
        ];
        double[] noise = Pixels(Images * shape.PixelCount, 1);
        TPixel[] images = Store(job.Operation == "register" ? MixWithRolled(noise, pattern, job.Shape) : noise);
        using DeviceBuffer<TPixel> buffer = device.Upload(images);
        TResult[] Results<TResult>(
            IDisposable plan, long length, Action<TResult[]> onHost, Action<DeviceBuffer<TResult>> onBuffers)
            where TResult : unmanaged
        {
            using (plan)
            {
                using DeviceBuffer<TResult> output = device.AllocateNans<TResult>(Images * length);
                TResult[] results = output.Download();
                if (usesBuffers)
                {
                    onBuffers(output);
                    return output.Download();
                }

                onHost(results);
                return results;
            }
        }

        double[] RunPlan<TResult>(ImagePlan<TPixel, TResult> plan)
            where TResult : unmanaged => Results<TResult>(
                plan,
                plan.OutputLength,
                host => plan.Run(images, host),
                output => plan.Run(buffer, output)).ToDoubles();

        var options =
            new RegistrationOptions { Device = device, UpsampleFactor = job.Upsample, IsWhitened = job.Whitened };
        switch (job.Operation)
        {
            case "register":
                return RunPlan(planner.Register(Store(pattern), shape, options));
            case "match":
                return RunPlan(
                    planner.MatchTemplate(
                        shape, Array.ConvertAll(pattern, TPixel.CreateChecked), patternShape, options));
            case "richardson-lucy":
                return RunPlan(planner.RichardsonLucy(shape, taps, patternShape, iterations: 4, options));
            case "wiener":
                return RunPlan(planner.Wiener(shape, taps, patternShape, balance: 0.05, options));
            case "shift":
                ShiftPlan<TPixel, TReal> shift = planner.Shift(shape, options);
                using (DeviceBuffer<ImageShift> shifts = device.Upload(s_shifts))
                {
                    return Results<TReal>(
                        shift,
                        shift.OutputLength,
                        host => shift.Run(images, s_shifts, host),
                        output => shift.Run(buffer, shifts, output)).ToDoubles();
                }

            default:
                var convolution = new ConvolutionOptions { Device = device, Mode = job.Mode, Edge = job.Edge };
                SignalPlan<TPixel, TReal> filter = job.Operation == "convolve"
                    ? planner.Convolve(shape, taps, patternShape, convolution)
                    : planner.Correlate(shape, taps, patternShape, convolution);
                return Results<TReal>(
                    filter,
                    filter.OutputLength,
                    host => filter.Run(images, host),
                    output => filter.Run(buffer, output)).ToDoubles();
        }
    }

    /// <summary>
    /// Mixes each image of noise with the reference, rolled by 1 along the first axis and some along the last.
    /// </summary>
    private static double[] MixWithRolled(double[] noise, double[] reference, int[] shape) =>
    [
        .. noise.Select((pixel, index) =>
        {
            (int image, int position) = Math.DivRem(index, reference.Length);
            int source = (position + reference.Length - (reference.Length / shape[0])) % reference.Length;
            (int row, int column) = Math.DivRem(source, shape[^1]);
            double rolled = reference[(row * shape[^1]) + ((column + shape[^1] - 3 + (5 * image)) % shape[^1])];
            return Math.Floor((0.75 * rolled) + (0.25 * pixel));
        }),
    ];

    private sealed record Case(
        string Operation,
        int[] Shape,
        double[] Values,
        int[]? Pattern = null,
        int Upsample = 1,
        bool Whitened = true,
        ConvolutionMode Mode = ConvolutionMode.Full,
        PadMode Edge = PadMode.Zero);
}
