using System.Diagnostics;
using WarpFft.Tool.Data;

namespace WarpFft.Tool.Cli;

/// <summary>The standard streams: results go to standard output, and messages to standard error.</summary>
internal sealed class Terminal(Stream output, TextWriter error)
{
    private const int BarWidth = 30;

    private readonly Lock _lock = new();
    private long _lastProgressTime = Stopwatch.GetTimestamp();
    private bool _isProgressVisible;
    private bool _isSilenced;

    public Func<Stream> OpenInput { get; init; } = () => Stream.Null;

    /// <summary>Standard output, as bytes.</summary>
    public Stream OutputStream => output;

    /// <summary>Standard output, as buffered UTF-8 text.</summary>
    public TextWriter Output { get; } = new StreamWriter(output, bufferSize: 1 << 16);

    /// <summary>Whether standard error is a terminal.</summary>
    public bool IsErrorInteractive { get; init; }

    /// <summary>Whether standard output is a terminal.</summary>
    public bool IsOutputInteractive { get; init; }

    /// <summary>The time before the progress bar first appears, and between its updates.</summary>
    public TimeSpan ProgressInterval { get; init; } = TimeSpan.FromSeconds(0.25);

    /// <summary>
    /// Writes to standard error. A message may quote a user's text, so control characters are escaped.
    /// </summary>
    public void WriteMessage(string message)
    {
        lock (_lock)
        {
            if (_isProgressVisible)
            {
                WriteError($"\r{"",BarWidth + 10}\r");
                _isProgressVisible = false;
            }

            WriteError(string.Join('\n', message.Split('\n').Select(UserText.Escape)) + error.NewLine);
        }
    }

    /// <summary>Writes a message, and drops all later ones.</summary>
    public void WriteLastMessage(string message)
    {
        lock (_lock)
        {
            WriteMessage(message);
            _isSilenced = true;
        }
    }

    /// <summary>Draws a progress bar, if standard error is a terminal.</summary>
    public void ShowProgress(double fraction)
    {
        lock (_lock)
        {
            if (IsErrorInteractive && Stopwatch.GetElapsedTime(_lastProgressTime) >= ProgressInterval)
            {
                WriteError($"\r[{new string('#', (int)(fraction * BarWidth)),-BarWidth}] {100 * fraction,3:F0}%");
                _lastProgressTime = Stopwatch.GetTimestamp();
                _isProgressVisible = true;
            }
        }
    }

    private void WriteError(string text)
    {
        try
        {
            if (!_isSilenced)
            {
                error.Write(text);
                error.Flush();
            }
        }
        catch (Exception failure) when (failure is IOException or UnauthorizedAccessException)
        {
            // A closed or full standard error is no reason to abandon the result.
            _isSilenced = true;
        }
    }
}
