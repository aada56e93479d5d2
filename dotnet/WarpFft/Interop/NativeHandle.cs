using System.Runtime.InteropServices;

namespace WarpFft.Interop;

/// <summary>Owns a native object. It is freed once, after the last call that uses it, on any thread.</summary>
internal sealed class NativeHandle : SafeHandle
{
    private readonly Func<IntPtr, Status> _free;
    private readonly string _owner;
    private readonly long _hostBytes;
    private int _isRooted;
    private GCHandle _root;

    /// <summary>The garbage collector is told of <paramref name="hostBytes"/>, since a host runs out of memory with no warning.</summary>
    public NativeHandle(IntPtr value, Func<IntPtr, Status> free, string owner, long hostBytes = 0)
        : base(IntPtr.Zero, ownsHandle: true)
    {
        _free = free;
        _owner = owner;
        _hostBytes = hostBytes;
        SetHandle(value);
        if (hostBytes > 0)
        {
            GC.AddMemoryPressure(hostBytes);
        }
    }

    public override bool IsInvalid => handle == IntPtr.Zero;

    /// <summary>Keeps the object alive until the lease is disposed.</summary>
    /// <exception cref="ObjectDisposedException">The owner was disposed.</exception>
    public Lease Borrow()
    {
        bool added = false;
        try
        {
            DangerousAddRef(ref added);
        }
        catch (ObjectDisposedException)
        {
            throw new ObjectDisposedException(_owner);
        }

        return new Lease(this);
    }

    /// <summary>
    /// Keeps the garbage collector from finalizing the object. Unloading the AppDomain still does, after its threads
    /// have ended. The caller holds a lease.
    /// </summary>
    public void Root()
    {
        if (Interlocked.Exchange(ref _isRooted, 1) == 0)
        {
            _root = GCHandle.Alloc(this);
        }
    }

    protected override bool ReleaseHandle()
    {
        if (_root.IsAllocated)
        {
            _root.Free();
        }

        if (_hostBytes > 0)
        {
            GC.RemoveMemoryPressure(_hostBytes);
        }

        return _free(handle) == Status.Ok;
    }

    public readonly struct Lease(NativeHandle? owner) : IDisposable
    {
        public IntPtr Value => owner?.handle ?? IntPtr.Zero;

        public void Dispose() => owner?.DangerousRelease();
    }
}
