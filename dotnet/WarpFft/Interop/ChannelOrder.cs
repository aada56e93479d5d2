namespace WarpFft.Interop;

/// <summary>Converts the options' <c>IsInterleaved</c> for the native library.</summary>
internal static class ChannelOrder
{
    public static NativeChannelOrder Of(bool isInterleaved) =>
        isInterleaved ? NativeChannelOrder.Interleaved : NativeChannelOrder.Planar;
}
