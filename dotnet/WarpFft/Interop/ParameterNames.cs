namespace WarpFft.Interop;

/// <summary>
/// A public method's names for the parameters that a native error can blame. The native library uses one name for each
/// role, such as "input", but a method may call its input <c>signal</c> or <c>image</c>.
/// </summary>
/// <param name="size">The parameter that gives the size of the problem, or null to keep the native name.</param>
/// <param name="input">The first input array, or null to keep the native name.</param>
internal readonly struct ParameterNames(string? size, string? input = null)
{
    public string? Size => size;

    public string? Input => input;

    /// <summary>The names for a method that takes the size of the problem from its input.</summary>
    public static ParameterNames SizedBy(string input) => new(input, input);

    public string Translate(string nativeName) => nativeName switch
    {
        "shape" or "length" or "order" => size ?? nativeName,
        "input" => input ?? nativeName,
        "window" => "options",
        _ => nativeName,
    };
}
