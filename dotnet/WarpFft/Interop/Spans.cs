using System.Buffers;
using System.Runtime.InteropServices;

#if NET
// A request's stack memory is written before it is read, and zeroing it would take as long as a short transform.
[module: System.Runtime.CompilerServices.SkipLocalsInit]
#endif

namespace WarpFft.Interop;

/// <summary>Helpers for passing managed memory to the exports.</summary>
internal static unsafe class Spans
{
    /// <summary>
    /// Returns the element to pin. A plain <c>fixed</c> on a read-only span calls a method that Mono lacks.
    /// </summary>
    public static ref T Start<T>(this ReadOnlySpan<T> span) => ref MemoryMarshal.GetReference(span);

    public static HostArray AsNative(void* start, int length) =>
        new() { start = (IntPtr)start, length = (ulong)length };

    public static IntPtr Address(this MemoryHandle pin) => (IntPtr)pin.Pointer;
}
