namespace WarpFft.Interop;

/// <summary>The values are the native library's.</summary>
internal enum RoutineOperation : uint
{
    Decompose = 0,
    Reconstruct = 1,
    Threshold = 2,
    Denoise = 3,
    Solve = 4,
    SolveAugmented = 5,
}

/// <summary>A native plan for wavelets or linear systems, whose values are floats or doubles.</summary>
internal readonly unsafe struct Routine<T>(IntPtr plan, string owner)
    where T : unmanaged
{
    public NativeHandle Handle { get; } = new(plan, NativeMethods.warpfft_routine_free, owner);

    public static RoutineOptions Options(SignalOptions options, bool isCached)
    {
        NativeLoader.Ensure();
        return new RoutineOptions
        {
            precision = typeof(T) == typeof(float) ? 0u : 1u,
            device = options.Device.Id,
            threads = (uint)(options.MaxThreads ?? 0),
            expected_calls = (uint)(options.ExpectedCalls ?? 0),
            memory_budget = (ulong)(options.MemoryBudget ?? 0),
            is_cached = isCached ? 1u : 0u,
        };
    }

    public (Device Device, string Reason) Describe()
    {
        using NativeHandle.Lease routine = Handle.Borrow();
        NativeMethods.warpfft_routine_describe(routine.Value, out int device, out Text reason).Check();
        return (Device.FromId(device), reason.Take());
    }

    public void Run(
        RoutineAction action,
        ReadOnlySpan<T> input,
        Span<T> destination,
        ReadOnlySpan<T> sides = default,
        Span<SolveStatus> statuses = default,
        Span<T> conditions = default)
    {
        using NativeHandle.Lease routine = Handle.Borrow();
        fixed (void* a = &input.Start(), b = &sides.Start(), x = destination, outcomes = statuses, estimates = conditions)
        {
            for (bool again = false;
                NativeMethods.warpfft_routine_run_host(
                    routine.Value,
                    action,
                    Spans.AsNative(a, input.Length),
                    Spans.AsNative(b, sides.Length),
                    Spans.AsNative(x, destination.Length),
                    Spans.AsNative(outcomes, statuses.Length),
                    Spans.AsNative(estimates, conditions.Length))
                    .NeedsRetry(ref again);)
            {
            }
        }
    }

    public void Run(
        RoutineAction action,
        DeviceBuffer<T> input,
        DeviceBuffer<T> destination,
        DeviceStream? stream,
        DeviceBuffer<T>? sides = null,
        DeviceBuffer<SolveStatus>? statuses = null,
        DeviceBuffer<T>? conditions = null)
    {
        using NativeHandle.Lease routine = Handle.Borrow();
        using NativeHandle.Lease queue = DeviceStream.Borrow(stream);
        using NativeHandle.Lease a = Require.NotNull(input, nameof(input)).Handle.Borrow();
        using NativeHandle.Lease x = Require.NotNull(destination, nameof(destination)).Handle.Borrow();
        using NativeHandle.Lease b = sides?.Handle.Borrow() ?? default;
        using NativeHandle.Lease outcomes = statuses?.Handle.Borrow() ?? default;
        using NativeHandle.Lease estimates = conditions?.Handle.Borrow() ?? default;
        for (bool again = false;
            NativeMethods.warpfft_routine_run_buffers(
                routine.Value, action, a.Value, b.Value, x.Value, outcomes.Value, estimates.Value, queue.Value)
                .NeedsRetry(ref again);)
        {
        }
    }
}
