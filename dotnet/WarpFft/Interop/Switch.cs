namespace WarpFft.Interop;

/// <summary>Converts a Boolean option for the native library.</summary>
internal static class Switch
{
    public static NativeSwitch Of(bool isOn) => isOn ? NativeSwitch.On : NativeSwitch.Off;
}
