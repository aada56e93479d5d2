namespace WarpFft.Tests.Support;

/// <summary>
/// Reports progress on the reporting thread, where <see cref="Progress{T}"/> would post it to another.
/// </summary>
internal sealed class Reporter(Action<double> report) : IProgress<double>
{
    public void Report(double value) => report(value);
}
