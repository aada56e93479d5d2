namespace WarpFft.Tests.Support;

/// <summary>One operation of each kind that a plan can run.</summary>
public enum OperationKind
{
    Dct,
    Welch,
    Coherence,
    Convolution,
    Mel,
    Resampling,
    WaveletForward,
    WaveletInverse,
    WaveletThreshold,
    Denoise,
    Solve,
    SolveAugmented,
    Pipeline,
}

/// <summary>
/// A plan of any kind, with items whose results are known in closed form. Item i is a fixed pattern scaled by i + 1, so
/// a result in the wrong item is noticed.
/// </summary>
internal sealed class Operation : IDisposable
{
    public const int Length = 256;

    private const int Order = 16;
    private const int Segment = 32;

    private readonly IDisposable _plan;
    private readonly Func<(Device Device, string Reason, string Recipe)> _describe;
    private readonly Action _run;
    private readonly Func<IProgress<double>?, CancellationToken, Task> _runAsync;
    private readonly Action<DeviceBuffer<double>, DeviceBuffer<double>, DeviceStream> _enqueue;
    private readonly Action? _uploadOtherArrays;
    private readonly double[] _expected;
    private readonly List<IDisposable> _buffers = [];

    public Operation(OperationKind kind, int items, Action<ExecutionOptions> configure)
    {
        T Configured<T>(T options)
            where T : ExecutionOptions
        {
            configure(options);
            return options;
        }

        double[] Items(int length, Func<int, double> pattern, int power = 1) =>
        [
            .. Enumerable.Range(0, items * length)
                .Select(index => Math.Pow((index / length) + 1, power) * pattern(index % length)),
        ];

        // A tone with a period of 8 samples is at bin 4 of a segment.
        static double Tone(int n) => Math.Cos(2 * Math.PI * n / 8);
        var spectral =
            new SpectralOptions { Segment = Segment, Window = Window.Rectangular, Scaling = SpectralScaling.Spectrum };
        switch (kind)
        {
            case OperationKind.Dct:
                FftPlan<double, double> dct = DctPlan.ForDouble(Length, items, 2, Configured(new FftOptions()));
                Input = Items(Length, n => Math.Cos(Math.PI * 3 * (n + 0.5) / Length));
                _expected = Items(Length, k => k == 3 ? Length : 0);
                _plan = dct;
                _describe = () => (dct.Device, dct.Reason, dct.Recipe);
                _run = () => dct.Forward(Input, Output);
                _runAsync = (progress, token) => dct.ForwardAsync(Input, Output, progress, token);
                _enqueue = (input, output, stream) => dct.Forward(input, items, output, stream);
                break;

            case OperationKind.Welch or OperationKind.Convolution or OperationKind.Mel or OperationKind.Resampling:
                // The one filter spans bins 0 to 8 of a segment, and has a weight of 1/4 at bin 4.
                MelOptions mel = MelOptions.Librosa(sampleRate: Segment);
                mel.TransformLength = Segment;
                mel.Hop = Segment;
                mel.Window = Window.Rectangular;
                mel.Padding = MelPadding.None;
                mel.Mels = 1;
                mel.MaxFrequency = 8;

                // Halving the rate of an impulse gives every other tap of this filter.
                double[] taps = FilterDesign.Fir(FilterBand.LowPass(0.25, 1), 41, Window.Kaiser(5));
                SignalPlan<double, double> signal = kind switch
                {
                    OperationKind.Welch => SignalPlan.ForDouble.Welch(Length, Configured(spectral)),
                    OperationKind.Mel => SignalPlan.ForDouble.MelSpectrogram(Length, Configured(mel)),
                    OperationKind.Resampling =>
                        SignalPlan.ForDouble.ResamplePoly(Length, 1, 2, Configured(new SignalOptions())),
                    _ => SignalPlan.ForDouble.Convolve(
                        Length, [1, -1, .. new double[63]], Configured(new ConvolutionOptions())),
                };
                Input = Items(Length, kind switch
                {
                    OperationKind.Convolution => n => n + 1,
                    OperationKind.Resampling => n => n == 20 ? 1 : 0,
                    _ => Tone,
                });
                _expected = kind switch
                {
                    OperationKind.Welch => Items((Segment / 2) + 1, k => k == 4 ? 0.5 : 0, power: 2),
                    OperationKind.Mel => Items(Length / Segment, _ => Segment * Segment / 16.0, power: 2),
                    OperationKind.Resampling => Items(Length / 2, n => taps.ElementAtOrDefault(2 * n)),
                    _ => Items(Length + 64, n => n < Length ? 1 : n == Length ? -Length : 0),
                };
                _plan = signal;
                _describe = () => (signal.Device, signal.Reason, signal.Recipe);
                _run = () => signal.Run(Input, Output);
                _runAsync = (progress, token) => signal.RunAsync(Input, Output, progress, token);
                _enqueue = signal.Run;
                break;

            case OperationKind.Coherence:
                // A signal is fully coherent with itself.
                CrossSpectralPlan<double, double> cross =
                    SignalPlan.ForDouble.Coherence(Length, Configured(new SpectralOptions { Segment = Segment }));
                Input = Fingerprint.Noise(items * Length, 1);
                _expected = Items((Segment / 2) + 1, _ => 1, power: 0);
                _plan = cross;
                _describe = () => (cross.Device, cross.Reason, cross.Recipe);
                _run = () => cross.Run(Input, Input, Output);
                _runAsync = (progress, token) => cross.RunAsync(Input, Input, Output, progress, token);
                _enqueue = (input, output, stream) => cross.Run(input, input, output, stream);
                break;

            case OperationKind.Pipeline:
                var builder = new PipelineBuilder();
                ArrayNode amplitudes = builder.Input<double>(Length).ForwardReal().Abs() * builder.Constant([2.0]);
                var pipeline = builder.Build<double, double>(amplitudes, Configured(new ExecutionOptions()));
                Input = Items(Length, Tone);
                _expected = Items((Length / 2) + 1, k => k == Length / 8 ? Length : 0);
                _plan = pipeline;
                _describe = () => (pipeline.Device, pipeline.Reason, pipeline.Recipe);
                _run = () => pipeline.Run(Input, Output);
                _runAsync = (progress, token) => pipeline.RunAsync(Input, Output, progress, token);
                _enqueue = pipeline.Run;
                break;

            case OperationKind.Solve or OperationKind.SolveAugmented:
                // With A = I + J, where J is all ones, A x = b has x[r] = b[r] - sum(b) / (Order + 1).
                LinearPlan<double> linear = LinearPlan.ForDouble(Order, 1, Configured(new LinearOptions()));
                bool isAugmented = kind == OperationKind.SolveAugmented;
                int columns = isAugmented ? Order + 1 : Order;
                double[] sides = Items(Order, row => row);
                var statuses = new SolveStatus[items];
                Input = Items(Order * columns, n => n / columns == n % columns ? 2 : 1, power: 0);
                for (int row = 0; isAugmented && row < sides.Length; row++)
                {
                    Input[(row * columns) + Order] = sides[row];
                }

                _expected = Items(Order, row => row - (Order * (Order - 1) / 2.0 / (Order + 1)));
                _plan = linear;
                _describe = () => (linear.Device, linear.Reason, linear.Recipe);
                _run = isAugmented
                    ? () => linear.SolveAugmented(Input, Output, statuses)
                    : () => linear.Solve(Input, sides, Output, statuses);
                _runAsync = (progress, token) => isAugmented
                    ? linear.SolveAugmentedAsync(Input, Output, statuses, progress, token)
                    : linear.SolveAsync(Input, sides, Output, statuses, progress, token);
                var sideBuffer = new Lazy<DeviceBuffer<double>>(() => Upload(linear.Device, sides));
                var statusBuffer = new Lazy<DeviceBuffer<SolveStatus>>(() => Upload(linear.Device, statuses));
                _uploadOtherArrays = () => _ = (sideBuffer.Value, statusBuffer.Value);
                _enqueue = isAugmented
                    ? (a, x, stream) => linear.SolveAugmented(a, x, statusBuffer.Value, stream)
                    : (a, x, stream) => linear.Solve(a, sideBuffer.Value, x, statusBuffer.Value, stream);
                break;

            default:
                // One level of Haar turns the pairs (3, 1) into approximations of 4 / √2 and details of 2 / √2.
                WaveletPlan<double> haar =
                    WaveletPlan.ForDouble(Length, "haar", Configured(new WaveletOptions { Levels = 1 }));
                double[] samples = Items(Length, n => n % 2 == 0 ? 3 : 1);
                double[] coefficients = Items(Length, n => (n < Length / 2 ? 4 : 2) / Math.Sqrt(2));
                Thresholding all = Thresholding.Fixed(1e9);
                Input = kind is OperationKind.WaveletForward or OperationKind.Denoise ? samples : coefficients;
                _plan = haar;
                _describe = () => (haar.Device, haar.Reason, haar.Recipe);
                switch (kind)
                {
                    case OperationKind.WaveletForward:
                        _expected = coefficients;
                        _run = () => haar.Forward(Input, Output);
                        _runAsync = (progress, token) => haar.ForwardAsync(Input, Output, progress, token);
                        _enqueue = haar.Forward;
                        break;

                    case OperationKind.WaveletInverse:
                        _expected = samples;
                        _run = () => haar.Inverse(Input, Output);
                        _runAsync = (progress, token) => haar.InverseAsync(Input, Output, progress, token);
                        _enqueue = haar.Inverse;
                        break;

                    case OperationKind.WaveletThreshold:
                        _expected = Items(Length, n => n < Length / 2 ? 4 / Math.Sqrt(2) : 0);
                        _run = () => haar.Threshold(Input, Output, all);
                        _runAsync = (progress, token) => haar.ThresholdAsync(Input, Output, all, progress, token);
                        _enqueue = (input, output, stream) => haar.Threshold(input, output, all, stream);
                        break;

                    default:
                        _expected = Items(Length, _ => 2);
                        _run = () => haar.Denoise(Input, Output, all);
                        _runAsync = (progress, token) => haar.DenoiseAsync(Input, Output, all, progress, token);
                        _enqueue = (input, output, stream) => haar.Denoise(input, output, all, stream);
                        break;
                }

                break;
        }

        Output = new double[_expected.Length];
    }

    public static OperationKind[] Kinds => Enum.GetValues<OperationKind>();

    public double[] Input { get; }

    public double[] Output { get; } = [];

    public (Device Device, string Reason, string Recipe) Description => _describe();

    /// <summary>Runs the plan on host memory, and checks the result.</summary>
    public void Run()
    {
        Array.Fill(Output, double.NaN);
        _run();
        Verify(Output);
    }

    public Task RunAsync(IProgress<double>? progress, CancellationToken cancellationToken)
    {
        Array.Fill(Output, double.NaN);
        return _runAsync(progress, cancellationToken);
    }

    /// <summary>
    /// Uploads the input, and returns an action that queues the plan on the stream, with the buffer that it writes.
    /// </summary>
    public (Action Enqueue, DeviceBuffer<double> Output) Prepare(DeviceStream stream)
    {
        DeviceBuffer<double> input = Upload(stream.Device, Input);
        DeviceBuffer<double> output = Upload(stream.Device, new double[Output.Length]);
        _uploadOtherArrays?.Invoke();
        return (() => _enqueue(input, output, stream), output);
    }

    public void Verify(double[] actual) => Assert.InRange(Fixture.Distance(_expected, actual), 0, 1e-12);

    public void DisposePlan() => _plan.Dispose();

    public void Dispose()
    {
        _plan.Dispose();
        _buffers.ForEach(buffer => buffer.Dispose());
    }

    private DeviceBuffer<T> Upload<T>(Device device, T[] values)
        where T : unmanaged
    {
        DeviceBuffer<T> buffer = device.Allocate<T>(values.Length);
        _buffers.Add(buffer);
        buffer.CopyFrom(values);
        return buffer;
    }
}
