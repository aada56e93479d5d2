using System.Runtime.InteropServices;
using Microsoft.Win32.SafeHandles;

namespace WarpFft.Tool.Formats.Codecs;

/// <summary>The decoder to use. It mirrors the enum of the same name in native/codecs.</summary>
internal enum CodecKind : uint
{
    Audio,
    Mp3,
    Png,
    Jpeg,
    Tiff,
}

/// <summary>
/// What a decoder wrote, or an encoder is given. It mirrors the struct of the same name in native/codecs.
/// </summary>
[StructLayout(LayoutKind.Sequential)]
internal struct SampleLayout
{
    public long Pages;
    public long Rows;
    public long Columns;
    public int SampleBytes;
    public uint Rate;
    public uint ChannelMask;
    public uint WasColour;
}

/// <summary>The exports of native/codecs, which is deployed beside the tool's assembly.</summary>
internal static class NativeCodecs
{
    /// <summary>The room for the message of a failure.</summary>
    public const int MessageBytes = 1024;

    /// <summary>Decodes one file into another. Returns 0, or the length of a refusal in UTF-8.</summary>
    [DllImport("warpfft_codecs", EntryPoint = "warpfft_codecs_decode")]
    [DefaultDllImportSearchPaths(DllImportSearchPath.AssemblyDirectory)]
    public static extern nint Decode(
        CodecKind kind,
        SafeFileHandle input,
        SafeFileHandle output,
        long maxValues,
        out SampleLayout layout,
        [Out] byte[] message,
        nint capacity);

    /// <summary>Encodes pixels into a file. Returns 0, or the length of a failure in UTF-8.</summary>
    [DllImport("warpfft_codecs", EntryPoint = "warpfft_codecs_encode")]
    [DefaultDllImportSearchPaths(DllImportSearchPath.AssemblyDirectory)]
    public static extern nint Encode(
        CodecKind kind,
        in byte pixels,
        in SampleLayout layout,
        SafeFileHandle output,
        [Out] byte[] message,
        nint capacity);
}
