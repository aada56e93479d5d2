namespace WarpFft.Tool;

/// <summary>Users' text, made fit to show.</summary>
internal static class Quote
{
    private const int MostLetters = 60;

    /// <summary>On one line, and cut if it is long.</summary>
    public static string Short(string text) => Plain(text.Length <= MostLetters ? text : $"{text[..MostLetters]}...");

    /// <summary>Spells out what a terminal would obey and what XML cannot hold.</summary>
    public static string Plain(string text) => string.Concat(text.EnumerateRunes().Select(letter => letter.Value switch
    {
        < 0x20 or (>= 0x7F and < 0xA0) => $"\\x{letter.Value:x2}",
        (>= 0x2028 and <= 0x202E) or (>= 0x2066 and <= 0x2069) or 0xFFFE or 0xFFFF => $"\\u{letter.Value:x4}",
        _ => letter.ToString(),
    }));
}
