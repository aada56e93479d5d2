using System.Buffers;
using System.Runtime.InteropServices;

#if NET
// A request's store is written before it is read, and zeroing it would take as long as a short transform.
[module: System.Runtime.CompilerServices.SkipLocalsInit]
#endif

namespace WarpFft.Interop;

internal static class Spans
{
    /// <summary>What to pin. A plain <c>fixed</c> on a read-only span calls a method that Mono lacks.</summary>
    public static ref T Start<T>(this ReadOnlySpan<T> span) => ref MemoryMarshal.GetReference(span);

    public static unsafe HostArray AsNative(void* start, int length) => new() { start = (IntPtr)start, length = (ulong)length };

    public static unsafe IntPtr Address(this MemoryHandle pin) => (IntPtr)pin.Pointer;

    public static unsafe Span<T> Span<T>(this MemoryHandle pin, int length) => new(pin.Pointer, length);
}
