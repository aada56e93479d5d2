using System.Diagnostics;
using System.Numerics;
using System.Runtime.CompilerServices;

namespace WarpFft.Benchmarks;

/// <summary>
/// Pipelines on device buffers. The peer is cuFFT with the kernels of <c>pipelines.cu</c> between its transforms, and
/// with every buffer allocated beforehand.
/// </summary>
internal sealed class GpuPipelineBenchmark : IDisposable
{
    private const string Peer = "cuFFT";
    private const int ThreadsPerBlock = 256;

    private const int LineLength = 2048;
    private const int Gain = 20;
    private const int Maps = 64;
    private const int Pulses = 256;
    private const int Ranges = 4096;
    private const int Channels = 1024;
    private const int Taps = 8;
    private const int FramesPerThread = 8;
    private const int Fields = 8;
    private const int FieldSize = 2048;
    private const int ImageSize = 64;
    private const int VolumeDepth = 128;
    private const int VolumeSize = 512;
    private const int Voxels = VolumeDepth * VolumeSize * VolumeSize;

    private readonly Device _device;
    private readonly string _name;
    private readonly Cuda _cuda = new();
    private readonly IntPtr _module;
    private readonly PipelineData _data = new();
    private readonly PipelineBuilder _builder = new();
    private readonly PipelineArrays _arrays = new();
    private readonly List<IDisposable> _buffers = [];
    private readonly List<Action> _peerSteps = [];
    private long _arrayBytes;

    private GpuPipelineBenchmark(Device device, string name)
    {
        _device = device;
        _name = name;
        _module = _cuda.Compile(
            "pipelines.cu",
            device,
            $"LINE={LineLength}",
            $"GAIN={Gain}",
            $"MAPS={Maps}",
            $"PULSES={Pulses}",
            $"RANGES={Ranges}",
            $"CHANNELS={Channels}",
            $"TAPS={Taps}",
            $"FRAMES_PER_THREAD={FramesPerThread}",
            $"FIELDS={Fields}",
            $"FIELD={FieldSize}",
            $"IMAGE={ImageSize}",
            $"VOXELS={Voxels}");
    }

    public static Result Run(Device device, string name)
    {
        using var benchmark = new GpuPipelineBenchmark(device, name);
        return name switch
        {
            "lines" => benchmark.Lines(),
            "range-doppler" => benchmark.RangeDoppler(),
            "channelise" => benchmark.Channelise(),
            "propagate" => benchmark.Propagate(),
            "register" => benchmark.Register(),
            _ => benchmark.Deconvolve(),
        };
    }

    public void Dispose()
    {
        _buffers.ForEach(buffer => buffer.Dispose());
        _cuda.Dispose();
    }

    private Result Lines()
    {
        const int Items = 65536;
        const int Samples = Items * LineLength;
        float[] background = _data.Noise<float>(LineLength, 2048);
        float[] window = _data.Noise<float>(LineLength, 1);
        IntPtr counts = AddInput(_data.Noise<ushort>(Samples, 4096));
        IntPtr lines = Allocate<float>(Samples);
        IntPtr spectra = Allocate<ComplexF>(Items * ((LineLength / 2) + 1));
        IntPtr pixels = Allocate<byte>(Samples / 2);
        AddKernel("window_lines", Samples / 4, counts, Upload(background), Upload(window), lines);
        AddTransform(_cuda.Plan("r2c", isDouble: false, [LineLength], Items), lines, spectra);
        AddKernel("line_pixels", Samples / 8, spectra, pixels);
        return Measure<byte>(PipelineGraphs.Lines(_builder, background, window, Gain), Items, pixels);
    }

    private Result RangeDoppler()
    {
        const int Samples = Maps * Pulses * Ranges;
        ComplexF[] filter = _data.ComplexNoise(Ranges);
        float[] window = _data.Noise<float>(Pulses, 1);
        IntPtr samples = AddInput(_data.Noise<short>(2 * Samples, 1000, min: -1000));
        IntPtr pulses = Allocate<ComplexF>(Samples);
        IntPtr levels = Allocate<float>(Samples);
        CuFftTransform along = _cuda.Plan("c2c", isDouble: false, [Ranges], Maps * Pulses);
        AddKernel("convert_pulses", Samples / 2, samples, Upload(window), pulses);
        AddTransform(along, pulses, pulses);
        AddKernel("match_pulses", Samples / 2, pulses, Upload(filter));
        AddTransform(along, pulses, pulses, Cuda.Inverse);
        AddTransform(_cuda.PlanColumns(Pulses, Maps * Ranges), pulses, pulses);
        AddKernel("shifted_decibels", Samples / 4, pulses, levels);
        return Measure<float>(PipelineGraphs.RangeDoppler(_builder, filter, window), Maps, levels);
    }

    private Result Channelise()
    {
        const int Samples = 1 << 26;
        const int Items = Samples / Channels;
        float[] prototype = _data.Noise<float>(Taps * Channels, 1);
        IntPtr samples = AddInput(_data.ComplexNoise(Samples + ((Taps - 1) * Channels)));
        IntPtr sums = Allocate<ComplexF>(Samples);
        IntPtr powers = Allocate<float>(Samples);
        AddKernel("sum_taps", Samples / 2 / FramesPerThread, samples, Upload(prototype), sums);
        AddTransform(_cuda.Plan("c2c", isDouble: false, [Channels], Items), sums, sums);
        AddKernel("powers", Samples / 4, sums, powers);
        return Measure<float>(PipelineGraphs.Channelise(_builder, prototype, Channels), Items, powers);
    }

    private Result Propagate()
    {
        const int Pixels = FieldSize * FieldSize;
        ComplexF[] transfer = _data.ComplexNoise(Pixels);
        IntPtr fields = AddInput(_data.ComplexNoise(Fields * Pixels));
        IntPtr work = Allocate<ComplexF>(Fields * Pixels);
        IntPtr intensities = Allocate<float>(Fields * Pixels);
        CuFftTransform transform = _cuda.Plan("c2c", isDouble: false, [FieldSize, FieldSize], Fields);
        AddTransform(transform, fields, work);
        AddKernel("transfer_fields", Pixels / 2, work, Upload(transfer));
        AddTransform(transform, work, work, Cuda.Inverse);
        AddKernel("powers", Fields * Pixels / 4, work, intensities);
        return Measure<float>(PipelineGraphs.Propagate(_builder, transfer, FieldSize), Fields, intensities);
    }

    private Result Register()
    {
        const int Items = 16384;
        const int Pixels = Items * ImageSize * ImageSize;
        const int Bins = Items * ImageSize * ((ImageSize / 2) + 1);
        const int Offset = 3 * ImageSize;
        byte[] references = _data.Noise<byte>(Pixels, 256);
        IntPtr images = Allocate<float>(Pixels);
        IntPtr peaks = Allocate<int>(Items);
        CuFftTransform forward = _cuda.Plan("r2c", isDouble: false, [ImageSize, ImageSize], Items);
        IntPtr AddSpectra(byte[] pixels)
        {
            IntPtr spectra = Allocate<ComplexF>(Bins);
            AddKernel("convert_pixels", Pixels / 4, AddInput(pixels), images);
            AddTransform(forward, images, spectra);
            return spectra;
        }

        IntPtr first = AddSpectra(references);
        IntPtr second = AddSpectra([.. references[Offset..], .. references[..Offset]]);
        AddKernel("cross_phases", Bins / 2, first, second);
        AddTransform(_cuda.Plan("c2r", isDouble: false, [ImageSize, ImageSize], Items), first, images);
        AddKernel("find_peaks", 32 * Items, images, peaks);
        return Measure<int>(PipelineGraphs.Register(_builder, ImageSize), Items, peaks);
    }

    private Result Deconvolve()
    {
        long[] dimensions = [VolumeDepth, VolumeSize, VolumeSize];
        ComplexF[] transfer = _data.BlurSpectrum(dimensions);
        IntPtr estimate = AddInput(_data.Noise<float>(Voxels, 2, min: 1));
        IntPtr observed = AddInput(_data.Noise<float>(Voxels, 1));
        IntPtr gains = Upload(transfer);
        IntPtr bins = Allocate<ComplexF>(transfer.Length);
        IntPtr volume = Allocate<float>(Voxels);
        CuFftTransform forward = _cuda.Plan("r2c", isDouble: false, dimensions, 1);
        CuFftTransform inverse = _cuda.Plan("c2r", isDouble: false, dimensions, 1);
        void AddBlur(IntPtr source, int sign)
        {
            AddTransform(forward, source, bins);
            AddKernel("blur", transfer.Length / 2, bins, gains, sign);
            AddTransform(inverse, bins, volume);
        }

        AddBlur(estimate, sign: 1);
        AddKernel("divide_into", Voxels / 4, observed, volume);
        AddBlur(volume, sign: -1);
        AddKernel("multiply_into", Voxels / 4, estimate, volume);
        return Measure<float>(PipelineGraphs.Deconvolve(_builder, transfer, dimensions), items: 1, volume);
    }

    private IntPtr Allocate<T>(long count) => _cuda.Allocate(count * Unsafe.SizeOf<T>());

    private IntPtr Upload<T>(T[] values)
        where T : unmanaged => _cuda.Upload<T>(values);

    private void AddKernel(string name, int threads, params nint[] arguments) =>
        _peerSteps.Add(_cuda.Kernel(_module, name, (threads / ThreadsPerBlock, ThreadsPerBlock), arguments));

    private void AddTransform(CuFftTransform transform, IntPtr input, IntPtr output, int direction = Cuda.Forward) =>
        _peerSteps.Add(() => transform(input, output, direction));

    /// <summary>Adds the pipeline's next array.</summary>
    private DeviceBuffer<T> AddArray<T>(long length)
        where T : unmanaged
    {
        DeviceBuffer<T> buffer = _device.Allocate<T>(length);
        _buffers.Add(buffer);
        _arrays.Add(buffer);
        _arrayBytes += length * Unsafe.SizeOf<T>();
        return buffer;
    }

    /// <summary>Adds the pipeline's next input, and returns the peer's copy of it.</summary>
    private IntPtr AddInput<T>(T[] values)
        where T : unmanaged
    {
        AddArray<T>(values.Length).CopyFrom(values);
        return Upload(values);
    }

    private Result Measure<T>(ArrayNode output, int items, IntPtr peerOutput)
        where T : unmanaged, INumber<T>
    {
        long start = Stopwatch.GetTimestamp();
        using Pipeline pipeline = _builder.Build([output], new ExecutionOptions { Device = _device });
        double planSeconds = Stopwatch.GetElapsedTime(start).TotalSeconds;
        var ours = new T[output.Dimensions.Aggregate((long)items, (a, b) => a * b)];
        var theirs = new T[ours.Length];
        DeviceBuffer<T> results = AddArray<T>(ours.Length);
        void RunPeer() => _peerSteps.ForEach(step => step());
        pipeline.Run(_arrays);
        results.CopyTo(ours);
        RunPeer();
        _cuda.Download<T>(peerOutput, theirs);
        double error = PipelineData.Check(_name, ours, theirs, Peer);

        (double seconds, double floorSeconds, double[] peerSeconds) =
            Timing.AgainstPeers(_device, _arrayBytes, () => pipeline.Run(_arrays), _cuda, RunPeer);
        return new Result(_name, seconds, Peer, peerSeconds[0], floorSeconds, error, planSeconds, pipeline.Recipe);
    }
}
