using System.Runtime.InteropServices;
using Microsoft.Win32.SafeHandles;

namespace WarpFft.Tool.Cli;

/// <summary>
/// Standard output or error that reports every failed write. <see cref="Console"/>'s streams ignore a broken pipe,
/// so <c>warpfft ... | head</c> would compute its whole result for nobody.
/// </summary>
internal sealed class StandardStream : Stream
{
    private const int BadDescriptor = 9;

    private readonly int _descriptor;

    /// <summary>
    /// False if the shell closed the stream. Its descriptor may then belong to one of the runtime's files.
    /// </summary>
    private readonly bool _isOpen;

    private StandardStream(int descriptor)
    {
        _descriptor = descriptor;
        _isOpen = Libc.IsInherited(descriptor);
    }

    public override bool CanRead => false;

    public override bool CanSeek => false;

    public override bool CanWrite => true;

    public override long Length => throw new NotSupportedException();

    public override long Position
    {
        get => throw new NotSupportedException();
        set => throw new NotSupportedException();
    }

    public static Stream OpenOutput()
    {
        const int WindowsOutputHandle = -11;
        if (OperatingSystem.IsLinux())
        {
            return new StandardStream(1);
        }

        if (OperatingSystem.IsWindows() && Console.IsOutputRedirected)
        {
            const int Pipe = 3;
            nint handle = GetStdHandle(WindowsOutputHandle);
            if (GetFileType(handle) == Pipe)
            {
                return new FileStream(new SafeFileHandle(handle, ownsHandle: false), FileAccess.Write, bufferSize: 0);
            }
        }

        return Console.OpenStandardOutput();
    }

    public static TextWriter OpenError() =>
        OperatingSystem.IsLinux() ? new StreamWriter(new StandardStream(2)) : Console.Error;

    /// <summary>Whether a write failed because the reader of a pipe has gone.</summary>
    public static bool IsBrokenPipe(IOException failure)
    {
        const uint WindowsBrokenPipe = 0x8007006D;
        const uint WindowsPipeClosing = 0x800700E8;
        return (uint)failure.HResult is Libc.BrokenPipe or WindowsBrokenPipe or WindowsPipeClosing;
    }

    public override void Write(ReadOnlySpan<byte> buffer)
    {
        int error = _isOpen || buffer.IsEmpty ? Libc.WriteAll(_descriptor, buffer) : BadDescriptor;
        if (error != 0)
        {
            string name = _descriptor == 1 ? "output" : "error";
            throw new IOException(
                $"Standard {name} cannot be written: {Marshal.GetPInvokeErrorMessage(error)}.", error);
        }
    }

    public override void Write(byte[] buffer, int offset, int count) => Write(buffer.AsSpan(offset, count));

    public override void Flush()
    {
    }

    public override int Read(byte[] buffer, int offset, int count) => throw new NotSupportedException();

    public override long Seek(long offset, SeekOrigin origin) => throw new NotSupportedException();

    public override void SetLength(long value) => throw new NotSupportedException();

    [DllImport("kernel32")]
    private static extern nint GetStdHandle(int number);

    [DllImport("kernel32")]
    private static extern int GetFileType(nint handle);
}
