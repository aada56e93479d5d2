using System.Diagnostics;

namespace WarpFft.Benchmarks;

/// <summary>
/// Whisper's features on device buffers. The peer is cuFFT with the kernels of <c>mel.cu</c> around it. It runs on all
/// clips at once, and on groups of clips whose frames stay in the L2 cache, and the fastest way counts.
/// </summary>
internal static class GpuMelBenchmark
{
    private const string Peer = "cuFFT";
    private const int Rate = 16_000;
    private const int Clips = 64;
    private const int ClipLength = 30 * Rate;
    private const int Segment = 400;
    private const int Hop = 160;
    private const int Frames = ClipLength / Hop;
    private const int Bins = (Segment / 2) + 1;
    private const int Mels = 80;
    private const int FramesPerBlock = 24;
    private const int ThreadsPerBlock = 192;

    private static readonly int[] s_clipsPerGroup = [Clips, 4, 2];

    public static Result Run(Device device, string name)
    {
        float[] samples = new PipelineData().Noise<float>(Clips * ClipLength, 1, min: -1);
        MelOptions options = MelOptions.Whisper(Rate, Mels);
        options.Channels = Clips;
        options.Device = device;
        long start = Stopwatch.GetTimestamp();
        using MelPlan<float> plan = SignalPlan.ForSingle.MelSpectrogram(ClipLength, options);
        double planSeconds = Stopwatch.GetElapsedTime(start).TotalSeconds;

        float[] ours = new float[Clips * Mels * Frames];
        using DeviceBuffer<float> input = device.Allocate<float>(samples.Length);
        using DeviceBuffer<float> output = device.Allocate<float>(ours.Length);
        input.CopyFrom(samples);
        plan.Run(input, output);
        output.CopyTo(ours);

        using var cuda = new Cuda();
        IntPtr levels = cuda.Allocate(sizeof(float) * (long)ours.Length);
        Action[] peers = CreatePeers(cuda, device, cuda.Upload<float>(samples), levels);
        float[] theirs = new float[ours.Length];
        double error = 0;
        foreach (Action peer in peers)
        {
            peer();
            cuda.Download<float>(levels, theirs);
            error = PipelineData.Check(name, ours, theirs, Peer);
        }

        long bytes = sizeof(float) * (input.Length + output.Length);
        (double seconds, double floorSeconds, double[] peerSeconds) =
            Timing.AgainstPeers(device, bytes, () => plan.Run(input, output), cuda, peers);
        return new Result(name, seconds, Peer, peerSeconds.Min(), floorSeconds, error, planSeconds, plan.Recipe)
        {
            SecondsByPeer = s_clipsPerGroup.Zip(peerSeconds)
                .ToDictionary(peer => $"{Peer}, {peer.First} clips at once", peer => peer.Second),
        };
    }

    /// <summary>Returns the peer's whole job for each size of group.</summary>
    private static Action[] CreatePeers(Cuda cuda, Device device, IntPtr clips, IntPtr levels)
    {
        IntPtr module = cuda.Compile(
            "mel.cu",
            device,
            $"CLIP={ClipLength}",
            $"SEGMENT={Segment}",
            $"HOP={Hop}",
            $"FRAMES={Frames}",
            $"MELS={Mels}",
            $"FRAMES_PER_BLOCK={FramesPerBlock}");
        IntPtr window = cuda.Upload<float>(
            [.. Enumerable.Range(0, Segment).Select(index => (float)Math.Pow(Math.Sin(Math.PI * index / Segment), 2))]);
        (IntPtr bands, IntPtr weights) = UploadFilters(cuda);
        IntPtr frames = cuda.Allocate((long)sizeof(float) * Clips * Frames * Segment);
        IntPtr spectra = cuda.Allocate(2L * sizeof(float) * Clips * Frames * Bins);
        IntPtr maxima = cuda.Allocate(sizeof(float) * Clips);
        Action Kernel(string name, int blocks, params nint[] arguments) =>
            cuda.Kernel(module, name, (blocks, ThreadsPerBlock), arguments);

        return Array.ConvertAll(s_clipsPerGroup, group =>
        {
            const int ValuesPerBlock = 4 * ThreadsPerBlock;
            CuFftTransform transform = cuda.Plan("r2c", isDouble: false, [Segment], group * Frames);
            List<Action> steps = [() => cuda.Call("cuMemsetD32Async", maxima, 0, Clips, 0)];
            for (int first = 0; first < Clips; first += group)
            {
                IntPtr groupClips = clips + (sizeof(float) * first * ClipLength);
                IntPtr groupLevels = levels + (sizeof(float) * first * Mels * Frames);
                IntPtr groupMaxima = maxima + (sizeof(float) * first);
                int melBlocks = group * Frames / FramesPerBlock;
                steps.Add(
                    Kernel("window_frames", group * Frames * Segment / ValuesPerBlock, groupClips, window, frames));
                steps.Add(() => transform(frames, spectra, Cuda.Forward));
                steps.Add(Kernel("log_mels", melBlocks, spectra, bands, weights, groupLevels, groupMaxima));
            }

            steps.Add(Kernel("limit_range", Clips * Mels * Frames / ValuesPerBlock, levels, maxima));
            return new Action(() => steps.ForEach(step => step()));
        });
    }

    /// <summary>Uploads the filters as <c>log_mels</c> takes them, without their zeros.</summary>
    private static (IntPtr Bands, IntPtr Weights) UploadFilters(Cuda cuda)
    {
        List<int> bands = [];
        List<float> weights = [];
        foreach (float[] filter in SlaneyFilters.Create(Mels, Segment, Rate))
        {
            float[] positive = Array.FindAll(filter, weight => weight > 0);
            bands.AddRange([Array.FindIndex(filter, weight => weight > 0), positive.Length, weights.Count, 0]);
            weights.AddRange(positive);
        }

        return (cuda.Upload<int>([.. bands]), cuda.Upload<float>([.. weights]));
    }
}
