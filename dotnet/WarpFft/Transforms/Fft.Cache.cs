using WarpFft.Interop;

namespace WarpFft;

// The native cache, which every kind of operation shares.
public static partial class Fft
{
    /// <summary>
    /// The maximum size in bytes of the cache, on the host and the GPUs together. The cache holds the plans of all
    /// one-call functions, and the kernels and tables that plans share. The default is 512 MiB. The least recently used
    /// entries are evicted first, and a plan that is larger than the budget is created again for each call.
    /// </summary>
    /// <exception cref="ArgumentOutOfRangeException">The value is negative.</exception>
    public static long CacheBudget
    {
        get => CacheUsage().Budget;
        set
        {
            Require.InRange(value, 0, long.MaxValue, nameof(value), "cache budget");
            NativeLoader.EnsureLoaded();
            NativeMethods.warpfft_cache_set_budget((ulong)value).Check();
        }
    }

    /// <summary>
    /// The size in bytes of the cached tables, code and scratch. The size of the CPU's tables is an estimate.
    /// </summary>
    public static long CacheBytes => CacheUsage().Bytes;

    /// <summary>Empties the cache, and frees each GPU's idle staging memory.</summary>
    public static void ClearCache()
    {
        if (NativeLoader.IsLoaded)
        {
            NativeMethods.warpfft_cache_clear().Check();
        }
    }

    private static (long Bytes, long Budget) CacheUsage()
    {
        NativeLoader.EnsureLoaded();
        NativeMethods.warpfft_cache_usage(out ulong bytes, out ulong budget).Check();
        return ((long)bytes, (long)budget);
    }
}
