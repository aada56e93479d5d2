using System.Text.Json;

namespace WarpFft.Tool.Cli;

/// <summary>The one object that <c>--json</c> prints. Nothing reaches standard output until it is flushed.</summary>
internal sealed class JsonReport : IDisposable
{
    private readonly Terminal _terminal;

    public JsonReport(Terminal terminal)
    {
        _terminal = terminal;
        Writer = new Utf8JsonWriter(terminal.OutputStream);
        Writer.WriteStartObject();
    }

    /// <summary>The writer, positioned inside the object.</summary>
    public Utf8JsonWriter Writer { get; }

    /// <summary>Closes the object and prints what remains of it.</summary>
    public void Complete()
    {
        Writer.WriteEndObject();
        Writer.Flush();
        _terminal.Output.WriteLine();
    }

    /// <summary>Discards whatever a failed run has left unprinted.</summary>
    public void Dispose()
    {
        Writer.Reset(Stream.Null);
        Writer.Dispose();
    }
}
