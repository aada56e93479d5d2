using System.Diagnostics;
using System.Runtime.CompilerServices;

namespace WarpFft.Benchmarks;

/// <summary>
/// Image jobs on device buffers. The peer is cuFFT with the kernels of <c>images.cu</c> between its transforms. Where
/// it may choose its tiles or its padding, it runs in several forms, and the fastest counts.
/// </summary>
internal sealed class ImageBenchmark(Device device, string name) : IDisposable
{
    private const string Peer = "cuFFT";
    private const int ThreadsPerBlock = 256;
    private const int FrameRows = 1080;
    private const int FrameColumns = 1920;
    private const int FramePixels = FrameRows * FrameColumns;
    private const int Strip = 16;

    private static readonly ImageShape s_frame = new(FrameRows, FrameColumns);

    private readonly Cuda _cuda = new();
    private readonly PipelineData _data = new();
    private readonly List<PeerForm> _forms = [];
    private IntPtr _module;

    public static string[] Names { get; } = ["register", "match", "convolve-31", "convolve-255", "deconvolve"];

    public static Result Run(Device device, string name)
    {
        using var benchmark = new ImageBenchmark(device, name);
        return name switch
        {
            "register" => benchmark.Register(),
            "match" => benchmark.Match(),
            "convolve-31" => benchmark.Convolve(31, [(128, 128), (256, 256), (512, 512), (2240, 4096), (2304, 3888)]),
            "convolve-255" => benchmark.Convolve(255, [(1024, 1024), (2560, 4096), (2430, 4096), (2500, 4096)]),
            _ => benchmark.Deconvolve(),
        };
    }

    public void Dispose() => _cuda.Dispose();

    private Result Register()
    {
        const int Frames = 64;
        const int Bins = FrameRows * ((FrameColumns / 2) + 1);

        // Like a photograph, the reference differs between its opposite edges, so each frame is tested for a taper.
        byte[] reference =
        [
            .. _data.Noise<byte>(FramePixels, 16).Select((noise, index) =>
                (byte)(noise + (index / FrameColumns / 10) + (index % FrameColumns / 16))),
        ];
        byte[] frames =
        [
            .. Enumerable.Range(1, Frames).SelectMany(frame =>
                reference.Skip(frame * (FrameColumns + 3)).Concat(reference.Take(frame * (FrameColumns + 3)))),
        ];
        IntPtr peaks = Allocate<ulong>(Frames);
        IntPtr images = Allocate<float>(frames.Length);
        IntPtr spectra = Allocate<ComplexF>(Frames * Bins);
        double[] ReadShifts() =>
        [
            .. Download<ulong>(peaks, Frames).Select(key => Math.DivRem((int)key, FrameColumns)).SelectMany(peak =>
                (double[])[peak.Quotient, peak.Remainder]),
        ];
        BeginForm("", FrameRows, FrameColumns, ReadShifts);
        IntPtr gains = UploadSpectrum(Array.ConvertAll(reference, pixel => (float)pixel), [FrameRows, FrameColumns], 1);
        AddStep(() => _cuda.Call("cuMemsetD32Async", peaks, 0, 2 * Frames, 0));
        AddKernel("convert", frames.Length / 4, _cuda.Upload<byte>(frames), images, 0);
        void AddWhitening() => AddKernel("whiten", Frames * Bins / 2, spectra, gains);
        AddFilter([FrameRows, FrameColumns], Frames, images, spectra, AddWhitening);
        AddStep(_cuda.Kernel(_module, "find_peaks", (Frames * FrameRows / 4, ThreadsPerBlock), images, peaks));
        return Measure(
            frames,
            () => ImagePlan.ForByte.Register(reference, s_frame, new RegistrationOptions { Device = device }),
            Frames,
            shifts => [.. shifts.SelectMany(shift => (double[])[shift.Rows, shift.Columns])]);
    }

    private Result Match()
    {
        const int Size = 64;

        // This makes the score count as much as the position, when the results are compared.
        const double ScoreWeight = 1000;
        const int ScoreRows = FrameRows - Size + 1;
        const int Bins = FrameRows * ((FrameColumns / 2) + 1);
        byte[] frame = _data.Noise<byte>(FramePixels, 256);
        byte[] template =
            [.. frame.Chunk(FrameColumns).Skip(700).Take(Size).SelectMany(row => row.Skip(901).Take(Size))];
        double mean = template.Average(pixel => pixel);
        double norm = Math.Sqrt(template.Sum(pixel => Math.Pow(pixel - mean, 2)));
        float[] standardised = Array.ConvertAll(template, pixel => (float)((pixel - mean) / norm));
        IntPtr pixels = _cuda.Upload<byte>(frame);
        IntPtr peak = Allocate<ulong>(1);
        IntPtr image = Allocate<float>(FramePixels);
        IntPtr sums = Allocate<long>(FramePixels);
        IntPtr spectrum = Allocate<ComplexF>(Bins);
        double[] ReadMatch()
        {
            ulong key = Download<ulong>(peak, 1)[0];
            float score = BitConverter.Int32BitsToSingle((int)(key >> 32));
            return [(int)key / FrameColumns, (int)key % FrameColumns, ScoreWeight * score];
        }

        BeginForm("", FrameRows, FrameColumns, ReadMatch, Size);
        long[] lengths = [FrameRows, FrameColumns];
        IntPtr gains = UploadSpectrum(Embed(standardised, [Size, Size], lengths), lengths, 1f / FramePixels);
        AddStep(() => _cuda.Call("cuMemsetD32Async", peak, 0, 2, 0));
        AddKernel("convert", FramePixels / 4, pixels, image, 128);
        AddFilter(lengths, 1, image, spectrum, () => AddKernel("multiply", Bins / 2, spectrum, gains, -1, Bins / 2));
        AddKernel("column_sums", (ScoreRows + Strip - 1) / Strip * FrameColumns, pixels, sums);
        AddStep(_cuda.Kernel(_module, "best_score", (ScoreRows, FrameColumns / 4), sums, image, peak));
        return Measure(
            frame,
            () => ImagePlan.ForByte.FindTemplate(s_frame, template, new(Size, Size), new() { Device = device }),
            1,
            best => [best[0].Row, best[0].Column, ScoreWeight * best[0].Score]);
    }

    private Result Convolve(int taps, (int Rows, int Columns)[] tileSizes)
    {
        const int Rows = 2160;
        const int Columns = 3840;
        float[] image = _data.Noise<float>(Rows * Columns, 1, min: -1);
        float[] filter = _data.Noise<float>(taps * taps, 1, min: -1);
        IntPtr source = _cuda.Upload<float>(image);
        IntPtr result = Allocate<float>(image.Length);
        foreach ((int rows, int columns) tile in tileSizes)
        {
            int Count(int size, int length) => (size + length - taps) / (length - taps + 1);
            int count = Count(Rows, tile.rows) * Count(Columns, tile.columns);
            int points = tile.rows * tile.columns;
            int pairs = tile.rows * ((tile.columns / 2) + 1) / 2;
            long[] lengths = [tile.rows, tile.columns];
            IntPtr tiles = Allocate<float>(count * points);
            IntPtr spectra = Allocate<ComplexF>(2 * count * pairs);
            IntPtr gains = UploadSpectrum(Embed(filter, [taps, taps], lengths), lengths, 1f / points);
            BeginForm($"{tile}", Rows, Columns, () => ToDoubles(Download<float>(result, image.Length)), taps, tile);
            AddKernel("cut_tiles", count * points / 4, source, tiles);
            AddFilter(
                lengths, count, tiles, spectra, () => AddKernel("multiply", count * pairs, spectra, gains, 1, pairs));
            AddKernel("join_tiles", image.Length / 4, tiles, result);
        }

        var options = new ConvolutionOptions { Device = device, Mode = ConvolutionMode.Same };
        return Measure<float, float, SignalPlan<float, float>>(
            image,
            () => SignalPlan.ForSingle.Convolve(new ImageShape(Rows, Columns), filter, new(taps, taps), options),
            (plan, input, output) => plan.Run(input, output),
            plan => plan.Recipe,
            image.Length,
            ToDoubles);
    }

    /// <summary>The peer gets its volume and its first estimate already padded, and leaves its result so.</summary>
    private Result Deconvolve()
    {
        const int Iterations = 10;
        long[] sizes = [128, 512, 512];
        long[] taps = [15, 31, 31];
        float[] volume = _data.Noise<float>(Volume(sizes), 1);
        float[] psf = _data.Noise<float>(Volume(taps), 1);
        foreach (long[] lengths in (long[][])[[144, 540, 540], [135, 540, 540], [140, 560, 560], [144, 576, 576]])
        {
            int points = Volume(lengths);
            int pairs = (int)(lengths[0] * lengths[1] * ((lengths[2] / 2) + 1) / 2);
            IntPtr observed = _cuda.Upload<float>(Embed(volume, sizes, lengths));
            IntPtr start = _cuda.Upload<float>(Embed(Array.ConvertAll(volume, _ => 1f), sizes, lengths));
            IntPtr gains = UploadSpectrum(Embed(psf, taps, lengths, isCentred: true), lengths, 1f / points);
            IntPtr estimate = Allocate<float>(points);
            IntPtr work = Allocate<float>(points);
            IntPtr bins = Allocate<ComplexF>(2 * pairs);
            CuFftTransform forward = _cuda.Plan("r2c", isDouble: false, lengths, 1);
            CuFftTransform inverse = _cuda.Plan("c2r", isDouble: false, lengths, 1);
            void AddBlur(IntPtr source, int sign)
            {
                AddStep(() => forward(source, bins, Cuda.Forward));
                AddKernel("multiply", pairs, bins, gains, sign, pairs);
                AddStep(() => inverse(bins, work, Cuda.Inverse));
            }

            double[] ReadEstimate()
            {
                float[] padded = Download<float>(estimate, points);
                double Voxel(float _, int index) => padded[Locate(index, sizes, lengths, isCentred: false)];
                return [.. volume.Select(Voxel)];
            }

            BeginForm(string.Join(" x ", lengths), FrameRows, FrameColumns, ReadEstimate);
            for (int iteration = 0; iteration < Iterations; iteration++)
            {
                IntPtr current = iteration == 0 ? start : estimate;
                AddBlur(current, sign: 1);
                AddKernel("divide_into", points / 4, observed, work);
                AddBlur(work, sign: -1);
                AddKernel("update", points / 4, current, work, estimate);
            }
        }

        ImageShape Shape(long[] counts) => new(Array.ConvertAll(counts, count => (int)count));
        return Measure(
            volume,
            () => ImagePlan.ForSingle.RichardsonLucy(
                Shape(sizes), psf, Shape(taps), Iterations, new() { Device = device }),
            volume.Length,
            ToDoubles);
    }

    private static int Volume(long[] counts) => (int)counts.Aggregate((a, b) => a * b);

    private static double[] ToDoubles(float[] values) => Array.ConvertAll(values, value => (double)value);

    /// <summary>The index of an element in a larger array, whose origin has the first element or the centre.</summary>
    private static long Locate(long index, long[] sizes, long[] lengths, bool isCentred)
    {
        long position = 0;
        long stride = 1;
        for (int axis = sizes.Length - 1; axis >= 0; axis--)
        {
            long coordinate = (index % sizes[axis]) - (isCentred ? sizes[axis] / 2 : 0);
            position += (coordinate + lengths[axis]) % lengths[axis] * stride;
            index /= sizes[axis];
            stride *= lengths[axis];
        }

        return position;
    }

    private static float[] Embed(float[] values, long[] sizes, long[] lengths, bool isCentred = false)
    {
        float[] padded = new float[Volume(lengths)];
        for (int index = 0; index < values.Length; index++)
        {
            padded[Locate(index, sizes, lengths, isCentred)] = values[index];
        }

        return padded;
    }

    private IntPtr Allocate<T>(long count) => _cuda.Allocate(count * Unsafe.SizeOf<T>());

    private T[] Download<T>(IntPtr address, int count)
        where T : unmanaged
    {
        var values = new T[count];
        _cuda.Download<T>(address, values);
        return values;
    }

    private IntPtr UploadSpectrum(float[] values, long[] lengths, float scale) => _cuda.Upload<ComplexF>(
        Fft.ForwardReal(
            Array.ConvertAll(values, value => value * scale),
            new FftShape(lengths),
            new FftOptions { Device = Device.Cpu }));

    /// <summary>Compiles the kernels for one form of the peer, to which the next steps are added.</summary>
    private void BeginForm(
        string label, int rows, int columns, Func<double[]> read, int taps = 1, (int Rows, int Columns)? tile = null)
    {
        _module = _cuda.Compile(
            "images.cu",
            device,
            $"ROWS={rows}",
            $"COLUMNS={columns}",
            $"TAPS={taps}",
            $"STRIP={Strip}",
            $"TILE_ROWS={tile?.Rows ?? rows}",
            $"TILE_COLUMNS={tile?.Columns ?? columns}");
        _forms.Add(new PeerForm($"{Peer} {label}".Trim(), [], read));
    }

    private void AddStep(Action step) => _forms[^1].Steps.Add(step);

    /// <summary>Adds a kernel whose last argument is its count of threads.</summary>
    private void AddKernel(string kernel, int threads, params nint[] arguments)
    {
        int blocks = (threads + ThreadsPerBlock - 1) / ThreadsPerBlock;
        AddStep(_cuda.Kernel(_module, kernel, (blocks, ThreadsPerBlock), [.. arguments, threads]));
    }

    private void AddFilter(long[] lengths, int batch, IntPtr images, IntPtr spectra, Action addMiddle)
    {
        CuFftTransform forward = _cuda.Plan("r2c", isDouble: false, lengths, batch);
        CuFftTransform inverse = _cuda.Plan("c2r", isDouble: false, lengths, batch);
        AddStep(() => forward(images, spectra, Cuda.Forward));
        addMiddle();
        AddStep(() => inverse(spectra, images, Cuda.Inverse));
    }

    private Result Measure<TPixel, TResult>(
        TPixel[] pixels, Func<ImagePlan<TPixel, TResult>> create, int resultLength, Func<TResult[], double[]> toNumbers)
        where TPixel : unmanaged
        where TResult : unmanaged => Measure<TPixel, TResult, ImagePlan<TPixel, TResult>>(
            pixels,
            create,
            (plan, input, output) => plan.Run(input, output),
            plan => plan.Recipe,
            resultLength,
            toNumbers);

    private Result Measure<TPixel, TResult, TPlan>(
        TPixel[] pixels,
        Func<TPlan> create,
        Action<TPlan, DeviceBuffer<TPixel>, DeviceBuffer<TResult>> run,
        Func<TPlan, string> recipe,
        int resultLength,
        Func<TResult[], double[]> toNumbers)
        where TPixel : unmanaged
        where TResult : unmanaged
        where TPlan : IDisposable
    {
        long start = Stopwatch.GetTimestamp();
        using TPlan plan = create();
        double planSeconds = Stopwatch.GetElapsedTime(start).TotalSeconds;
        using DeviceBuffer<TPixel> input = device.Allocate<TPixel>(pixels.Length);
        using DeviceBuffer<TResult> output = device.Allocate<TResult>(resultLength);
        input.CopyFrom(pixels);
        run(plan, input, output);
        var results = new TResult[resultLength];
        output.CopyTo(results);
        double[] ours = toNumbers(results);
        double error = _forms.Max(form =>
        {
            form.Run();
            return PipelineData.Check(name, ours, form.Read(), form.Label);
        });

        long bytes = (input.Length * Unsafe.SizeOf<TPixel>()) + (output.Length * Unsafe.SizeOf<TResult>());
        (double seconds, double floorSeconds, double[] peerSeconds) = Timing.AgainstPeers(
            device, bytes, () => run(plan, input, output), _cuda, _forms.Select(form => new Action(form.Run)));
        return new Result(name, seconds, Peer, peerSeconds.Min(), floorSeconds, error, planSeconds, recipe(plan))
        {
            SecondsByPeer = _forms.Zip(peerSeconds).ToDictionary(form => form.First.Label, form => form.Second),
        };
    }

    /// <summary>One way for the peer to do the job, and the reading of its result.</summary>
    private sealed record PeerForm(string Label, List<Action> Steps, Func<double[]> Read)
    {
        public void Run() => Steps.ForEach(step => step());
    }
}
