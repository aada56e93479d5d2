using System.Runtime.InteropServices;

namespace WarpFft.Interop;

internal static class Spans
{
    /// <summary>What to pin. A plain <c>fixed</c> on a read-only span calls a method that Mono lacks.</summary>
    public static ref T Start<T>(this ReadOnlySpan<T> span) => ref MemoryMarshal.GetReference(span);
}
