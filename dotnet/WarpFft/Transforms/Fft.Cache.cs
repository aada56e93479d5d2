using WarpFft.Interop;

namespace WarpFft;

public static partial class Fft
{
    /// <summary>
    /// The most bytes that the cached plans of all one-call transforms may hold, on the host and the GPUs together:
    /// 512 MiB unless set. The least recently used go first, and a larger plan is made anew for each call.
    /// </summary>
    /// <exception cref="ArgumentOutOfRangeException">The value is negative.</exception>
    public static long CacheBudget
    {
        get => CacheUsage().Budget;
        set
        {
            Require.InRange(value, 0, long.MaxValue, nameof(CacheBudget));
            NativeLoader.Ensure();
            NativeMethods.warpfft_cache_set_budget((ulong)value).Check();
        }
    }

    /// <summary>The bytes that the cached plans hold in tables, code and scratch. The CPU's tables are estimated.</summary>
    public static long CacheBytes => CacheUsage().Bytes;

    /// <summary>Frees the cached plans, and the staging memory of each GPU that is not in a call.</summary>
    public static void ClearCache()
    {
        if (NativeLoader.IsReady)
        {
            NativeMethods.warpfft_cache_clear().Check();
        }
    }

    private static (long Bytes, long Budget) CacheUsage()
    {
        NativeLoader.Ensure();
        NativeMethods.warpfft_cache_usage(out ulong bytes, out ulong budget).Check();
        return ((long)bytes, (long)budget);
    }
}
