using System.Buffers;
using System.Diagnostics;
using System.Numerics;
using System.Runtime.InteropServices;

namespace WarpFft.Benchmarks;

/// <summary>An implementation to time. <c>Result</c> returns the bytes of its latest output, densely packed.</summary>
internal sealed record Candidate(string Name, Action Run, Func<ReadOnlySpan<byte>> Result)
{
    public double PlanSeconds { get; init; }

    public Func<string> Describe { get; init; } = () => Name;
}

/// <summary>
/// A problem's random input and its output buffer, in ordinary arrays or in pinned memory. The fixture also owns the
/// plans of its candidates.
/// </summary>
internal sealed unsafe class HostFixture : IDisposable
{
    private readonly Stack<Action> _cleanups = new();

    public HostFixture(Problem problem, Device device)
    {
        Problem = problem;
        long rows = problem.Dimensions[..^1].Aggregate((long)problem.Batch, (product, count) => product * count);
        long length = problem.Dimensions[^1];
        long samples = problem.IsReal ? length : 2 * length;
        long bins = problem.IsReal ? 2 * ((length / 2) + 1) : 2 * length;
        int Bytes(long scalars) => checked((int)(rows * scalars * (problem.IsDouble ? 8 : 4)));
        InputBytes = Bytes(problem.IsInverse ? bins : samples);
        OutputBytes = Bytes(problem.IsInverse ? samples : bins);
        Input = Allocate(device, InputBytes);
        Output = Allocate(device, OutputBytes);
        var random = new Random(1);
        for (int index = 0; index < InputBytes / (problem.IsDouble ? 8 : 4); index++)
        {
            if (problem.IsDouble)
            {
                ((double*)Input)[index] = random.NextDouble() - 0.5;
            }
            else
            {
                ((float*)Input)[index] = random.NextSingle() - 0.5f;
            }
        }
    }

    public Problem Problem { get; }

    public void* Input { get; }

    public void* Output { get; }

    public int InputBytes { get; }

    public int OutputBytes { get; }

    public ReadOnlySpan<byte> Result() => new(Output, OutputBytes);

    public void OnDispose(Action cleanup) => _cleanups.Push(cleanup);

    public Candidate Plan(string name, FftOptions options) => (Problem.IsReal, Problem.IsDouble) switch
    {
        (true, true) => Plan<double, Complex>(name, options, FftPlan.ForDouble),
        (true, false) => Plan<float, ComplexF>(name, options, FftPlan.ForSingle),
        (false, true) => Plan<Complex, Complex>(name, options, FftPlan.ForComplex),
        (false, false) => Plan<ComplexF, ComplexF>(name, options, FftPlan.ForComplexF),
    };

    /// <summary>
    /// Runs each candidate once on a cleared output, and returns the relative error of our result against each peer's.
    /// </summary>
    public double[] Check(Candidate ours, params Candidate[] peers)
    {
        ReadOnlySpan<byte> RunOnce(Candidate candidate)
        {
            NativeMemory.Clear(Output, (nuint)OutputBytes);
            candidate.Run();
            return candidate.Result();
        }

        byte[] ourResult = RunOnce(ours).ToArray();
        double Distance<T>(Candidate peer)
            where T : unmanaged, INumber<T> =>
            Problem.Check<T>(
                MemoryMarshal.Cast<byte, T>(ourResult), MemoryMarshal.Cast<byte, T>(RunOnce(peer)), peer.Name);
        return [.. peers.Select(peer => Problem.IsDouble ? Distance<double>(peer) : Distance<float>(peer))];
    }

    public void Dispose()
    {
        while (_cleanups.TryPop(out Action? cleanup))
        {
            cleanup();
        }
    }

    private void* Allocate(Device device, int bytes)
    {
        PinnedBuffer<byte>? pinned = Problem.IsPinned ? device.AllocatePinned<byte>(bytes) : null;
        MemoryHandle pin = (pinned?.Memory ?? new byte[bytes]).Pin();
        pinned?.Dispose();
        OnDispose(pin.Dispose);
        return pin.Pointer;
    }

    private Candidate Plan<TSample, TBin>(
        string name, FftOptions options, Func<FftShape, long, FftOptions, FftPlan<TSample, TBin>> create)
        where TSample : unmanaged
        where TBin : unmanaged
    {
        long start = Stopwatch.GetTimestamp();
        FftPlan<TSample, TBin> plan = create(new FftShape(Problem.Dimensions), Problem.Batch, options);
        OnDispose(plan.Dispose);
        int samples = (int)(plan.Length * plan.Batch);
        int bins = (int)(plan.BinCount * plan.Batch);
        Action run = Problem.IsInverse
            ? () => plan.Inverse(new ReadOnlySpan<TBin>(Input, bins), new Span<TSample>(Output, samples))
            : () => plan.Forward(new ReadOnlySpan<TSample>(Input, samples), new Span<TBin>(Output, bins));
        return new Candidate(name, run, Result)
        {
            PlanSeconds = Stopwatch.GetElapsedTime(start).TotalSeconds,
            Describe = () => $"{plan} {plan.Reason}",
        };
    }
}
