using System.Runtime.InteropServices;
using System.Text;
using Microsoft.Win32.SafeHandles;

namespace WarpFft.Tool.Cli;

/// <summary>The Linux file operations that .NET does not expose.</summary>
internal static class Libc
{
    public const int BrokenPipe = 32;

    private const int Interrupted = 4;
    private const int WouldBlock = 11;
    private const int CurrentDirectory = -100;
    private const int MaxPath = 4096;

    /// <summary>The status of a file, following symbolic links. Null if it is absent or this is not Linux.</summary>
    public static FileStatus? GetStatus(string path)
    {
        // glibc exports stat only from 2.33 on, so this makes the x64 system call.
        const int Stat = 4;
        bool isSupported = OperatingSystem.IsLinux() && RuntimeInformation.ProcessArchitecture == Architecture.X64;
        return isSupported && SystemCall(Stat, ToUtf8(path), out FileStatus status) == 0 ? status : null;
    }

    public static bool HasAccessControlList(string path) =>
        GetAttribute(ToUtf8(path), ToUtf8("system.posix_acl_access"), 0, 0) > 0;

    /// <summary>The path without symbolic links, or null if it does not exist.</summary>
    public static string? GetRealPath(string path)
    {
        byte[] resolved = new byte[MaxPath];
        return RealPath(ToUtf8(path), resolved) == 0
            ? null
            : Encoding.UTF8.GetString(resolved, 0, Array.IndexOf(resolved, (byte)0));
    }

    /// <summary>Creates a file that has no name (O_TMPFILE). Null if the file system cannot.</summary>
    public static SafeFileHandle? CreateUnnamedFile(string folder, UnixFileMode mode)
    {
        const int ReadWrite = 0x2;
        const int CloseOnExec = 0x80000;
        const int Unnamed = 0x410000;
        int descriptor = Open(ToUtf8(folder), ReadWrite | CloseOnExec | Unnamed, (uint)mode);
        return descriptor < 0 ? null : new SafeFileHandle(descriptor, ownsHandle: true);
    }

    /// <summary>A path that reaches an open file, whether or not it has a name.</summary>
    public static string GetPath(SafeFileHandle file) => $"/proc/self/fd/{file.DangerousGetHandle()}";

    /// <summary>Gives a name to a file from <see cref="CreateUnnamedFile"/>.</summary>
    public static void Link(SafeFileHandle file, string path)
    {
        const int FollowLinks = 0x400;
        if (LinkAt(CurrentDirectory, ToUtf8(GetPath(file)), CurrentDirectory, ToUtf8(path), FollowLinks) != 0)
        {
            throw new IOException($"{path} cannot be created: {Marshal.GetLastPInvokeErrorMessage()}.");
        }
    }

    /// <summary>Whether a descriptor came from the parent process: those are open and not close-on-exec.</summary>
    public static bool IsInherited(int descriptor)
    {
        const int GetDescriptorFlags = 1;
        return Control(descriptor, GetDescriptorFlags) == 0;
    }

    /// <summary>Writes every byte, waiting on a non-blocking descriptor. Returns 0, or the error number.</summary>
    public static int WriteAll(int descriptor, ReadOnlySpan<byte> bytes)
    {
        const short Writable = 4;
        while (!bytes.IsEmpty)
        {
            nint written = Write(descriptor, in MemoryMarshal.GetReference(bytes), bytes.Length);
            int error = Marshal.GetLastPInvokeError();
            if (written >= 0)
            {
                bytes = bytes[(int)written..];
            }
            else if (error == WouldBlock)
            {
                var request = new PollRequest(descriptor, Writable, ReturnedEvents: 0);
                _ = Poll(ref request, 1, timeout: -1);
            }
            else if (error != Interrupted)
            {
                return error;
            }
        }

        return 0;
    }

    private static byte[] ToUtf8(string text) => Encoding.UTF8.GetBytes(text + '\0');

    [DllImport("libc", EntryPoint = "syscall")]
    private static extern nint SystemCall(nint number, byte[] path, out FileStatus status);

    [DllImport("libc", EntryPoint = "getxattr")]
    private static extern nint GetAttribute(byte[] path, byte[] name, nint value, nint size);

    [DllImport("libc", EntryPoint = "realpath")]
    private static extern nint RealPath(byte[] path, [Out] byte[] resolved);

    [DllImport("libc", EntryPoint = "open")]
    private static extern int Open(byte[] path, int flags, uint mode);

    [DllImport("libc", EntryPoint = "linkat", SetLastError = true)]
    private static extern int LinkAt(int oldFolder, byte[] oldPath, int newFolder, byte[] newPath, int flags);

    [DllImport("libc", EntryPoint = "fcntl")]
    private static extern int Control(int descriptor, int command);

    [DllImport("libc", EntryPoint = "write", SetLastError = true)]
    private static extern nint Write(int descriptor, in byte bytes, nint count);

    [DllImport("libc", EntryPoint = "poll")]
    private static extern int Poll(ref PollRequest request, nuint count, int timeout);

    /// <summary>The fields of x64's <c>struct stat</c> that the tool uses.</summary>
    [StructLayout(LayoutKind.Explicit, Size = 144)]
    public readonly struct FileStatus
    {
        [FieldOffset(0)] public readonly ulong Device;
        [FieldOffset(8)] public readonly ulong Inode;
        [FieldOffset(16)] public readonly ulong LinkCount;
        [FieldOffset(24)] public readonly uint Mode;
        [FieldOffset(28)] public readonly uint User;
        [FieldOffset(32)] public readonly uint Group;

        public bool IsRegularFile => (Mode & 0xF000) == 0x8000;
    }

    /// <summary><c>struct pollfd</c>.</summary>
    private record struct PollRequest(int Descriptor, short Events, short ReturnedEvents);
}
