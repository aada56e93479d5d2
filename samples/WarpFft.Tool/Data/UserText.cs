namespace WarpFft.Tool.Data;

/// <summary>Makes text from a user's file or command line safe to show in a terminal, a CSV header or an SVG.</summary>
internal static class UserText
{
    private const int MaxLength = 60;

    /// <summary>Escapes the text, and truncates it if it is too long to quote in a message.</summary>
    public static string Abbreviate(string text) => Escape(text.Length <= MaxLength ? text : $"{text[..MaxLength]}...");

    /// <summary>Replaces control characters, and characters that XML forbids, with escape sequences.</summary>
    public static string Escape(string text) => string.Concat(text.EnumerateRunes().Select(rune => rune.Value switch
    {
        < 0x20 or (>= 0x7F and < 0xA0) => $"\\x{rune.Value:x2}",
        (>= 0x2028 and <= 0x202E) or (>= 0x2066 and <= 0x2069) or 0xFFFE or 0xFFFF => $"\\u{rune.Value:x4}",
        _ => rune.ToString(),
    }));
}
