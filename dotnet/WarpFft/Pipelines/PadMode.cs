namespace WarpFft;

/// <summary>What lies beyond the ends of an axis, as in <c>numpy.pad</c>. The examples extend <c>a b c</c>.</summary>
public enum PadMode
{
    /// <summary>Zeros: <c>0 0 | a b c | 0 0</c>.</summary>
    Zero,

    /// <summary>The nearest element: <c>a a | a b c | c c</c>.</summary>
    Edge,

    /// <summary>A mirror image about the first and the last element: <c>c b | a b c | b a</c>.</summary>
    Reflect,

    /// <summary>A mirror image that repeats the first and the last element: <c>b a | a b c | c b</c>.</summary>
    Symmetric,

    /// <summary>The other end: <c>b c | a b c | a b</c>.</summary>
    Wrap,
}
