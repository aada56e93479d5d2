using System.Diagnostics;
using WarpFft.Tool.Data;

namespace WarpFft.Tool.Cli;

/// <summary>Where input comes from, and where results and messages go.</summary>
internal sealed class Terminal(TextWriter results, TextWriter messages)
{
    private const int BarWidth = 30;

    private readonly Lock _gate = new();
    private long _drawnAt = Stopwatch.GetTimestamp();
    private bool _hasBar, _isStopped;

    public Func<Stream> OpenInput { get; init; } = () => Stream.Null;

    /// <summary>Standard output.</summary>
    public TextWriter Results => results;

    /// <summary>Whether standard error is a screen.</summary>
    public bool ShowsMessages { get; init; }

    /// <summary>Whether standard output is.</summary>
    public bool ShowsResults { get; init; }

    /// <summary>The least time before the bar is drawn, and drawn again.</summary>
    public TimeSpan Patience { get; init; } = TimeSpan.FromSeconds(0.25);

    /// <summary>Writes to standard error. A message may quote a user's text, so control codes are spelled out.</summary>
    public void Say(string message, bool isLast = false)
    {
        lock (_gate)
        {
            EraseProgress();
            if (!_isStopped)
            {
                messages.WriteLine(string.Join('\n', message.Split('\n').Select(UserText.Escape)));
            }

            _isStopped |= isLast;
        }
    }

    /// <summary>Draws a bar, on a screen only.</summary>
    public void ShowProgress(double share)
    {
        lock (_gate)
        {
            if (ShowsMessages && !_isStopped && Stopwatch.GetElapsedTime(_drawnAt) >= Patience)
            {
                messages.Write($"\r[{new string('#', (int)(share * BarWidth)),-BarWidth}] {100 * share,3:F0}%");
                (_drawnAt, _hasBar) = (Stopwatch.GetTimestamp(), true);
            }
        }
    }

    private void EraseProgress()
    {
        if (_hasBar)
        {
            messages.Write($"\r{"",BarWidth + 10}\r");
            _hasBar = false;
        }
    }
}
