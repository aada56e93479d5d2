using System.Text;
using WarpFft.Tool.Data;
using WarpFft.Tool.Formats;

namespace WarpFft.Tests.Tool.Formats;

/// <summary>Helpers for the tests of readers and writers.</summary>
public abstract class FormatTest : ToolTest
{
    /// <summary>The path of a file in Files/. make_files.py writes them, except for those in Released/.</summary>
    private protected static string DataFile(string name) =>
        Path.Combine(AppContext.BaseDirectory, "Tool", "Formats", "Files", name);

    private protected static SignalArray OpenText(
        string text, ReadOptions? options = null, Action<string>? warn = null) =>
        Open(Encoding.UTF8.GetBytes(text), options, warn);

    private protected static double[] Values(SignalArray array) => array.ToArray().Numbers;

    /// <summary>The message with which the reader rejects a file.</summary>
    private protected static string ReadError(byte[] file, ReadOptions? options = null) =>
        Assert.Throws<InvalidDataException>(() => Open(file, options)).Message;

    private protected static string ReadError(string text, ReadOptions? options = null) =>
        ReadError(Encoding.UTF8.GetBytes(text), options);

    /// <summary>Returns the header followed by one line for each index.</summary>
    private protected static string Lines(string header, int count, Func<int, string> line) =>
        header + string.Concat(Enumerable.Range(0, count).Select(index => $"{line(index)}\n"));

    /// <summary>A signal with no trend or period, whose values have two decimals.</summary>
    private protected static double Sample(int index) => ((index % 101 * (index % 101) * 37 % 101) - 50) / 4.0;

    private protected static IEnumerable<double> Samples(int count) => Enumerable.Range(0, count).Select(Sample);

    private protected static long AllocatedBy(Action action)
    {
        long before = GC.GetAllocatedBytesForCurrentThread();
        action();
        return GC.GetAllocatedBytesForCurrentThread() - before;
    }

    /// <summary>Damages a file in many ways. Each copy must be read or rejected, with no other exception.</summary>
    private protected static void AssertDamageIsHandled(byte[] original, int attempts)
    {
        var random = new Random(5);
        for (int attempt = 0; attempt < attempts; attempt++)
        {
            byte[] bytes = original[..(attempt % 4 == 0 ? random.Next(1, original.Length) : original.Length)];
            int reach = attempt % 3 == 0 ? bytes.Length : Math.Min(bytes.Length, 128);
            bytes[random.Next(reach)] = (byte)random.Next(256);
            bytes[random.Next(reach)] = (byte)(attempt % 2 * 255);
            Exception? failure = Record.Exception(() => Open(bytes).ToArray());
            Assert.True(failure is null or InvalidDataException, $"Attempt {attempt}: {failure}");
        }
    }
}
