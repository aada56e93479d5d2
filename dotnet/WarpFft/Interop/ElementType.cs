namespace WarpFft.Interop;

/// <summary>How the native library describes a real or complex element type.</summary>
internal static class ElementType
{
    public static NativePrecision Precision<T>() =>
        typeof(T) == typeof(float) || typeof(T) == typeof(ComplexF) ? NativePrecision.Single : NativePrecision.Double;

    public static NativeDomain Domain<T>() =>
        typeof(T) == typeof(float) || typeof(T) == typeof(double) ? NativeDomain.Real : NativeDomain.Complex;
}
