namespace WarpFft.Tool.Data;

/// <summary>The name and unit of a channel or column. Each is empty if the file does not give it.</summary>
internal record Label(string Name, string Unit)
{
    public static Label None { get; } = new("", "");

    public sealed override string ToString() => Unit.Length > 0 ? $"{Name} ({Unit})".TrimStart() : Name;
}
