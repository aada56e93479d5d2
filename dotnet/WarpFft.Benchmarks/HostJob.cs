using System.Buffers;
using System.Diagnostics;
using System.Numerics;
using System.Runtime.InteropServices;

namespace WarpFft.Benchmarks;

/// <summary>Something to time, and its latest result as the bytes of a dense output.</summary>
internal sealed record Contestant(string Name, Action Run, Func<ReadOnlySpan<byte>> Result)
{
    public double PlanSeconds { get; init; }

    public Func<string> Describe { get; init; } = () => Name;
}

/// <summary>
/// A problem's noise and the room for its results, in ordinary arrays or in pinned memory. It owns its contestants'
/// plans.
/// </summary>
internal sealed unsafe class HostJob : IDisposable
{
    private readonly Stack<Action> _releases = new();

    public HostJob(Problem problem, Device device)
    {
        Problem = problem;
        long rows = problem.Dimensions[..^1].Aggregate((long)problem.Batch, (product, count) => product * count);
        long length = problem.Dimensions[^1];
        long samples = problem.IsReal ? length : 2 * length;
        long bins = problem.IsReal ? 2 * ((length / 2) + 1) : 2 * length;
        int Bytes(long numbers) => checked((int)(rows * numbers * (problem.IsDouble ? 8 : 4)));
        (InputBytes, OutputBytes) = problem.IsInverse ? (Bytes(bins), Bytes(samples)) : (Bytes(samples), Bytes(bins));
        Input = Allocate(device, InputBytes);
        Output = Allocate(device, OutputBytes);
        var random = new Random(1);
        for (int number = 0; number < InputBytes / (problem.IsDouble ? 8 : 4); number++)
        {
            if (problem.IsDouble)
            {
                ((double*)Input)[number] = random.NextDouble() - 0.5;
            }
            else
            {
                ((float*)Input)[number] = random.NextSingle() - 0.5f;
            }
        }
    }

    public Problem Problem { get; }

    public void* Input { get; }

    public void* Output { get; }

    public int InputBytes { get; }

    public int OutputBytes { get; }

    public ReadOnlySpan<byte> Result() => new(Output, OutputBytes);

    public void OnDispose(Action release) => _releases.Push(release);

    public Contestant Plan(string name, FftOptions options) => (Problem.IsReal, Problem.IsDouble) switch
    {
        (true, true) => Plan<double, Complex>(name, options, FftPlan.ForDouble),
        (true, false) => Plan<float, ComplexF>(name, options, FftPlan.ForSingle),
        (false, true) => Plan<Complex, Complex>(name, options, FftPlan.ForComplex),
        (false, false) => Plan<ComplexF, ComplexF>(name, options, FftPlan.ForComplexF),
    };

    /// <summary>Runs each once, on a cleared output, and gives the distance of each rival's result from ours.</summary>
    public double[] Check(Contestant ours, params Contestant[] rivals)
    {
        ReadOnlySpan<byte> Once(Contestant contestant)
        {
            NativeMemory.Clear(Output, (nuint)OutputBytes);
            contestant.Run();
            return contestant.Result();
        }

        byte[] own = Once(ours).ToArray();
        double Distance<T>(Contestant rival)
            where T : unmanaged, INumber<T> =>
            Problem.Check<T>(MemoryMarshal.Cast<byte, T>(own), MemoryMarshal.Cast<byte, T>(Once(rival)), rival.Name);
        return [.. rivals.Select(rival => Problem.IsDouble ? Distance<double>(rival) : Distance<float>(rival))];
    }

    public void Dispose()
    {
        while (_releases.TryPop(out Action? release))
        {
            release();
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

    private Contestant Plan<TSample, TBin>(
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
        return new Contestant(name, run, Result)
        {
            PlanSeconds = Stopwatch.GetElapsedTime(start).TotalSeconds,
            Describe = () => $"{plan} {plan.Reason}",
        };
    }
}
