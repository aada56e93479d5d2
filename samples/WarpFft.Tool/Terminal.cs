namespace WarpFft.Tool;

/// <summary>Where results and messages go.</summary>
internal sealed class Terminal(TextWriter results, TextWriter messages)
{
    /// <summary>Standard output.</summary>
    public TextWriter Results => results;

    /// <summary>Writes to standard error. A message may quote a user's text, so control codes are spelled out.</summary>
    public void Say(string message) =>
        messages.WriteLine(string.Concat(message.Select(c => char.IsControl(c) && c != '\n' ? $"\\x{(int)c:x2}" : $"{c}")));
}
