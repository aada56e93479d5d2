using System.Runtime.InteropServices;

namespace WarpFft.Interop;

/// <summary>Owns a native object, and frees it once, on any thread, after the last call that uses it.</summary>
internal sealed class NativeHandle : SafeHandle
{
    private readonly Func<IntPtr, Status> _free;
    private readonly string _ownerName;
    private long _memoryPressure;
    private int _isRooted;
    private GCHandle _root;

    /// <summary>Takes ownership of a native object.</summary>
    /// <param name="value">The object's handle.</param>
    /// <param name="free">The export that frees it.</param>
    /// <param name="ownerName">The public type that an <see cref="ObjectDisposedException"/> names.</param>
    /// <param name="ownedBytes">The host or GPU memory that freeing the object releases.</param>
    public NativeHandle(IntPtr value, Func<IntPtr, Status> free, string ownerName, long ownedBytes = 0)
        : base(IntPtr.Zero, ownsHandle: true)
    {
        _free = free;
        _ownerName = ownerName;
        SetHandle(value);
        SetMemoryPressure(ownedBytes);
    }

    public override bool IsInvalid => handle == IntPtr.Zero;

    /// <summary>Borrows an optional object. The lease of no object has a null handle.</summary>
    public static Lease Borrow(NativeHandle? handle) => handle is null ? default : handle.Borrow();

    /// <summary>Keeps the object alive until the lease is disposed.</summary>
    /// <exception cref="ObjectDisposedException">The object has been freed.</exception>
    public Lease Borrow()
    {
        bool added = false;
        try
        {
            DangerousAddRef(ref added);
        }
        catch (ObjectDisposedException)
        {
            throw new ObjectDisposedException(_ownerName);
        }

        return new Lease(this);
    }

    /// <summary>
    /// Tells the garbage collector how much native memory the object now holds, so that it finalizes undisposed objects
    /// before memory runs out. The caller must keep the object alive.
    /// </summary>
    public void SetMemoryPressure(long bytes)
    {
        if (bytes == Volatile.Read(ref _memoryPressure))
        {
            return;
        }

        long growth = bytes - Interlocked.Exchange(ref _memoryPressure, bytes);
        if (growth > 0)
        {
            GC.AddMemoryPressure(growth);
        }
        else if (growth < 0)
        {
            GC.RemoveMemoryPressure(-growth);
        }
    }

    /// <summary>
    /// Stops the garbage collector from finalizing the object. Unloading the AppDomain still finalizes it, after the
    /// domain's threads have ended. The caller must hold a lease.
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

        SetMemoryPressure(0);
        return _free(handle) == Status.Ok;
    }

    /// <summary>A reference that keeps a native object from being freed.</summary>
    public readonly struct Lease(NativeHandle? owner) : IDisposable
    {
        public IntPtr Value => owner?.handle ?? IntPtr.Zero;

        public void Dispose() => owner?.DangerousRelease();
    }
}
