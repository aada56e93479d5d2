using System.Runtime.InteropServices;

namespace WarpFft.Interop;

/// <summary>Owns a native object. It is freed once, after the last call that uses it, on any thread.</summary>
internal sealed class NativeHandle : SafeHandle
{
    private readonly Func<IntPtr, Status> _free;
    private readonly string _owner;

    public NativeHandle(IntPtr value, Func<IntPtr, Status> free, string owner)
        : base(IntPtr.Zero, ownsHandle: true)
    {
        _free = free;
        _owner = owner;
        SetHandle(value);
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

    protected override bool ReleaseHandle() => _free(handle) == Status.Ok;

    public readonly ref struct Lease(NativeHandle owner)
    {
        public IntPtr Value => owner.handle;

        public void Dispose() => owner.DangerousRelease();
    }
}
