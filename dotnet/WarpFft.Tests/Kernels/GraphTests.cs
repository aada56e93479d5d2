namespace WarpFft.Tests.Kernels;

/// <summary>
/// CUDA graphs: those that a caller captures from our calls, and those in which a plan replays a repeated call. A test
/// that captures has a process of its own, because a capture would disturb other tests. These tests run alone, because
/// one of them measures the free memory of a whole GPU.
/// </summary>
[Collection(nameof(Host.LifetimeTests))]
public unsafe class GraphTests
{
    private const int GlobalCaptureMode = 0;

    /// <summary>More calls than it takes for a plan to replay one as a graph.</summary>
    private const int ManyCalls = 12;

    [Fact]
    public void TheFirstCallOfAnyPlanCanBeCapturedAndOutlivesThePlan() => Capturing((gpu, other, stream) =>
        Assert.All(Operation.Kinds, kind =>
        {
            using var operation = new Operation(kind, 4, options => options.Device = gpu);
            (Action enqueue, DeviceBuffer<double> output) = operation.Prepare(stream);
            nint graph = Capture(other, stream, enqueue);
            operation.DisposePlan();
            Fft.ClearCache();
            output.Fill(double.NaN, stream);
            other.Call("cuGraphLaunch", graph, stream.Handle);
            output.CopyTo(operation.Output);
            operation.Verify(operation.Output);
            other.Call("cuGraphExecDestroy", graph);
        }));

    /// <summary>The transform has two passes, and the largest call runs in slices on several streams.</summary>
    [Theory]
    [InlineData(FftEngine.BuiltIn)]
    [InlineData(FftEngine.CuFft)]
    public void ACapturedCallKeepsItsScratchAfterLargerCalls(FftEngine engine) => Capturing((gpu, other, stream) =>
    {
        const int Length = 1 << 17;
        const int Rows = 64;
        using var plan = FftPlan.ForComplex(Length, Rows, new FftOptions { Device = gpu, Engine = engine });
        using DeviceBuffer<Complex> input = gpu.Allocate<Complex>(Length * Rows);
        using DeviceBuffer<Complex> output = gpu.Allocate<Complex>(Length * Rows);
        int[] rowCounts = [1, Rows];
        nint[] graphs =
            [.. rowCounts.Select(rows => Capture(other, stream, () => plan.Forward(input, rows, output, stream)))];
        plan.Forward(input, output, stream);
        Fft.ClearCache();

        foreach ((int rows, nint graph) in rowCounts.Zip(graphs))
        {
            input.Fill(rows, stream);
            other.Call("cuGraphLaunch", graph, stream.Handle);
            AssertIsSpectrumOfConstant(output, Length, rows, rows);
            other.Call("cuGraphExecDestroy", graph);
        }
    });

    /// <summary>A plan compiles its inverse on the first call, and a measured one then times its candidates.</summary>
    [Fact]
    public void TheTrialsOfAMeasuredPlanStayOutOfACaptureOfTheDefaultStream() => Capturing((gpu, other, _) =>
    {
        var options = new FftOptions { Device = gpu, Effort = FftEffort.Measure, Norm = FftNorm.Backward };
        using var plan = FftPlan.ForComplex(64, 1, options);
        using DeviceBuffer<Complex> input = gpu.Allocate<Complex>(64);
        using DeviceBuffer<Complex> output = gpu.Allocate<Complex>(64);
        nint graph = Capture(other, gpu.DefaultStream, () => plan.Inverse(input, output));
        input.Fill(64);
        other.Call("cuGraphLaunch", graph, gpu.DefaultStream.Handle);
        AssertIsSpectrumOfConstant(output, 64, 1, 1);
        other.Call("cuGraphExecDestroy", graph);
    });

    [Fact]
    public void ACallThatIsReplayedAlreadyCanBeCaptured() => Capturing((gpu, other, stream) =>
    {
        using var plan = FftPlan.ForComplex(64, 1, new FftOptions { Device = gpu });
        using DeviceBuffer<Complex> input = gpu.Allocate<Complex>(64);
        using DeviceBuffer<Complex> output = gpu.Allocate<Complex>(64);
        void Calls() => Enumerable.Range(0, ManyCalls).ToList().ForEach(_ => plan.Forward(input, output, stream));
        Calls();
        nint graph = Capture(other, stream, Calls);
        input.Fill(3, stream);
        other.Call("cuGraphLaunch", graph, stream.Handle);
        AssertIsSpectrumOfConstant(output, 64, 1, 3);
        other.Call("cuGraphExecDestroy", graph);
    });

    [Fact]
    public void DestroyingACapturedGraphFreesItsScratch() => Capturing((gpu, other, stream) =>
    {
        const int Length = 1 << 24;
        const long ScratchBytes = 16L * Length;
        using var plan = FftPlan.ForComplex(Length, 1, new FftOptions { Device = gpu });
        using DeviceBuffer<Complex> data = gpu.Allocate<Complex>(Length);
        long freeBefore = FreeBytes(other);
        nint graph = Capture(other, stream, () => plan.Forward(data, data, stream));
        Assert.InRange(freeBefore - FreeBytes(other), ScratchBytes, long.MaxValue);

        other.Call("cuGraphExecDestroy", graph);
        Assert.True(SpinWait.SpinUntil(() => freeBefore - FreeBytes(other) < ScratchBytes, TimeSpan.FromSeconds(15)));
    });

    [Theory]
    [MemberData(nameof(TestDevices.Gpus), MemberType = typeof(TestDevices))]
    public void RepeatedCallsFollowTheirBuffersRowsAndDirection(TestDevice testDevice) => testDevice.Run(gpu =>
    {
        const int Length = 32;
        using var plan = FftPlan.ForComplex(Length, 2, new FftOptions { Device = gpu, Norm = FftNorm.Backward });
        using DeviceBuffer<Complex> input = gpu.Allocate<Complex>(2 * Length);
        using DeviceBuffer<Complex> first = gpu.Allocate<Complex>(2 * Length);
        using DeviceBuffer<Complex> second = gpu.Allocate<Complex>(2 * Length);
        for (int call = 1; call <= ManyCalls; call++)
        {
            input.Fill(call);
            foreach ((DeviceBuffer<Complex> output, int rows) in new[] { (first, 1), (first, 2), (second, 2) })
            {
                plan.Forward(input, rows, output);
                AssertIsSpectrumOfConstant(output, Length, rows, call);
                plan.Inverse(input, rows, output);
                AssertIsSpectrumOfConstant(output, Length, rows, (double)call / Length);
            }
        }
    });

    [Fact]
    public void OnlyACallThatRepeatsBecomesAGraph() => MockDriver.Run(mock =>
    {
        const int Length = 16;
        const int Positions = 40;
        Device gpu = Device.Gpu(0);
        using var plan = FftPlan.ForComplex(Length, 1, new FftOptions { Device = gpu });
        using DeviceBuffer<Complex> ring = gpu.Allocate<Complex>(Positions * Length);
        void CallAt(int position)
        {
            using DeviceBuffer<Complex> frame = ring.Slice(position * Length, Length);
            plan.Forward(frame, frame);
        }

        Enumerable.Range(0, Positions * ManyCalls).ToList().ForEach(call => CallAt(call % Positions));
        Assert.Equal(0, mock["graphs"]);
        Enumerable.Range(0, 2 * ManyCalls).ToList().ForEach(call => CallAt(call % 2));
        Assert.Equal(2, mock["graphs"]);
        Assert.InRange(mock["graph launches"], 2, 2 * ManyCalls);
    });

    [Theory]
    [MemberData(nameof(TestDevices.Gpus), MemberType = typeof(TestDevices))]
    public void AReplayedPipelineSeesNewInputsAndParameters(TestDevice testDevice) => testDevice.Run(gpu =>
    {
        const int Length = 1 << 16;
        var builder = new PipelineBuilder();
        ScalarParameter gain = builder.Parameter(1f);
        ArrayNode peak = builder.Input<float>(Length).ForwardReal().Abs().Max() * gain;
        using var pipeline = builder.Build<float, float>(peak, new ExecutionOptions { Device = gpu });
        using DeviceBuffer<float> input = gpu.Allocate<float>(Length);
        using DeviceBuffer<float> output = gpu.Allocate<float>(1);
        float[] result = new float[1];
        for (int call = 1; call <= 2 * ManyCalls; call++)
        {
            float factor = call <= ManyCalls ? 1 : 2;
            pipeline.Set(gain, factor);
            input.Fill(call);
            pipeline.Run(input, output);
            output.CopyTo(result);
            Assert.Equal(factor * call, result[0] / Length, 1e-4);
        }
    });

    [Fact]
    public void ARepeatedPipelineIsOneGraph() => MockDriver.Run(mock =>
    {
        Device gpu = Device.Gpu(0);
        using var plan = ImagePlan.ForByte.FindTemplate(new(200, 300), [1, 2, 3], new(1, 3), new() { Device = gpu });
        using DeviceBuffer<byte> image = gpu.Allocate<byte>(200 * 300);
        using DeviceBuffer<TemplateMatch> best = gpu.Allocate<TemplateMatch>(1);
        image.Fill(1);
        for (int call = 0; call < ManyCalls; call++)
        {
            plan.Run(image, best);
        }

        Assert.Equal(1, mock["graphs"]);
    });

    [Fact]
    public void ACallRunsEvenIfItsGraphGetsNoMemory() => MockDriver.Run(mock =>
    {
        Device gpu = Device.Gpu(0);
        using var plan = FftPlan.ForComplex(16, 1, new FftOptions { Device = gpu });
        using DeviceBuffer<Complex> input = gpu.Allocate<Complex>(16);
        using DeviceBuffer<Complex> output = gpu.Allocate<Complex>(16);
        input.Fill(2);
        mock.Fail("allocate", Fault.OutOfMemory);
        Enumerable.Range(0, ManyCalls).ToList().ForEach(_ => plan.Forward(input, output));
        Assert.Equal((1, 0), (mock["injected"], mock["graphs"]));
        mock.Fail("", Fault.None);
        AssertIsSpectrumOfConstant(output, 16, 1, 2);
    });

    /// <summary>Runs the body in a child process, with a stream that another library owns.</summary>
    private static void Capturing(Action<Device, OtherLibrary, DeviceStream> body)
    {
        Device gpu = Target.Gpu.GetDevice();
        ChildProcess.Run(() =>
        {
            using var other = new OtherLibrary();
            using DeviceStream stream = gpu.WrapStream(other.CreateStream());
            body(gpu, other, stream);
        });
    }

    /// <summary>Returns the executable graph of the work.</summary>
    private static nint Capture(OtherLibrary other, DeviceStream stream, Action work)
    {
        nint graph;
        nint executable;
        other.Call("cuStreamBeginCapture_v2", stream.Handle, GlobalCaptureMode);
        work();
        other.Call("cuStreamEndCapture", stream.Handle, (nint)(&graph));
        other.Call("cuGraphInstantiateWithFlags", (nint)(&executable), graph);
        other.Call("cuGraphDestroy", graph);
        return executable;
    }

    private static long FreeBytes(OtherLibrary other)
    {
        long free;
        long total;
        other.Call("cuMemGetInfo_v2", (nint)(&free), (nint)(&total));
        return free;
    }

    /// <summary>
    /// Checks that each of the first rows is the spectrum of a constant, and then overwrites them all.
    /// </summary>
    private static void AssertIsSpectrumOfConstant(DeviceBuffer<Complex> bins, int length, int rows, double constant)
    {
        var actual = new Complex[bins.Length];
        bins.CopyTo(actual);
        double error = Enumerable.Range(0, rows * length)
            .Sum(index => Complex.Abs(actual[index] - (index % length == 0 ? length * constant : 0)));
        Assert.InRange(error, 0, 1e-9 * length * constant);
        bins.CopyFrom(new Complex[bins.Length]);
    }
}
