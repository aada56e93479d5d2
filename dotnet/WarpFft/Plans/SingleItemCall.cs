using System.Diagnostics.CodeAnalysis;
using System.Runtime.CompilerServices;
using WarpFft.Interop;

namespace WarpFft;

/// <summary>
/// Runs one action of a plan on host memory, with a fast path for one short row on the CPU. Counting references to the
/// plan would take as long as such a transform. So that path has a native handle of its own, which holds only the row's
/// tables, and which only the finalizer frees.
/// </summary>
internal sealed unsafe class SingleItemCall
{
    /// <summary>A longer row gains too little to keep its tables until a collection.</summary>
    private const int MaxRowLength = 4096;

    private readonly NativePlan _plan;
    private readonly NativeAction _action;

    /// <summary>The length of one row of input, or -1 if that is too long for the fast path.</summary>
    private readonly int _rowLength;

    private IntPtr _item;
    private int _isRequested;

    [SuppressMessage("Usage", "CA1816", Justification = "There is nothing to finalize until the handle exists.")]
    public SingleItemCall(NativePlan plan, NativeAction action, long rowLength)
    {
        _plan = plan;
        _action = action;
        _rowLength = rowLength <= MaxRowLength ? (int)rowLength : -1;
        GC.SuppressFinalize(this);
    }

    ~SingleItemCall() => NativeMethods.warpfft_single_item_free(Interlocked.Exchange(ref _item, IntPtr.Zero));

    /// <summary>Runs a call on any count of rows.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public void Run<TInput, TOutput>(ReadOnlySpan<TInput> input, Span<TOutput> destination)
        where TInput : unmanaged
        where TOutput : unmanaged
    {
        if (input.Length == _rowLength && _item != IntPtr.Zero && !_plan.IsDisposed)
        {
            fixed (void* from = &input.Start(), to = destination)
            {
                Status status = NativeMethods.warpfft_single_item_run(
                    _item, (IntPtr)from, (uint)input.Length, (IntPtr)to, (uint)destination.Length, out uint hasRun);
                GC.KeepAlive(this);
                if (status == Status.Ok && hasRun != 0)
                {
                    return;
                }

                status.Check();
            }
        }

        RunThroughPlan(input, destination);
    }

    /// <summary>The plan may compile an action on its first call, so the handle is requested after that.</summary>
    [MethodImpl(MethodImplOptions.NoInlining)]
    private void RunThroughPlan<TInput, TOutput>(ReadOnlySpan<TInput> input, Span<TOutput> destination)
        where TInput : unmanaged
        where TOutput : unmanaged
    {
        var call = new PlanCall { action = _action };
        if (input.Length != _rowLength || _isRequested != 0)
        {
            _plan.Run(call, input, destination);
            return;
        }

        using NativeHandle.Lease lease = _plan.Borrow();
        _plan.Run(call, input, destination);
        if (Interlocked.Exchange(ref _isRequested, 1) == 0)
        {
            NativeMethods.warpfft_single_item_create(lease.Value, _action, out IntPtr item).Check();
            Volatile.Write(ref _item, item);
            GC.ReRegisterForFinalize(this);
        }
    }
}
