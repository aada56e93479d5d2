using System.Runtime.InteropServices;
using System.Text;
using System.Text.Json.Nodes;
using WarpFft.Tool.Cli;
using WarpFft.Tool.Data;
using WarpFft.Tool.Formats;
using WarpFft.Tool.Formats.Npy;

namespace WarpFft.Tests.Tool;

/// <summary>Runs the tool in this process, with a temporary folder for each test's files.</summary>
public abstract class ToolTest : IDisposable
{
    private readonly DirectoryInfo _folder = Directory.CreateTempSubdirectory("warpfft тест ");

    public void Dispose()
    {
        _folder.Delete(recursive: true);
        GC.SuppressFinalize(this);
    }

    /// <summary>Reads a whole file with the tool's own readers.</summary>
    internal static NumericArray Load(string path) => Open(File.ReadAllBytes(path)).ToArray();

    private protected static (int Exit, string Output, string Messages) Run(params string[] arguments) =>
        Pipe([], arguments);

    /// <summary>Runs the tool with the bytes as its standard input.</summary>
    private protected static (int Exit, string Output, string Messages) Pipe(byte[] input, params string[] arguments)
    {
        using var output = new MemoryStream();
        using var messages = new StringWriter();
        var terminal = new Terminal(output, messages) { OpenInput = () => new MemoryStream(input) };
        int exit = Application.Run(arguments, terminal);
        return (exit, Encoding.UTF8.GetString(output.ToArray()), messages.ToString());
    }

    /// <summary>The standard output of a run that must succeed.</summary>
    private protected static string RunOk(params string[] arguments)
    {
        (int exit, string results, string messages) = Run(arguments);
        Assert.True(exit == 0, messages);
        return results;
    }

    /// <summary>The JSON report of a run that must succeed.</summary>
    private protected static JsonNode Json(params string[] arguments) =>
        JsonNode.Parse(RunOk([.. arguments, "--json"]))!;

    /// <summary>The messages of a run that must fail and print no result.</summary>
    private protected static string RunError(params string[] arguments)
    {
        (int exit, string results, string messages) = Run(arguments);
        Assert.Equal((1, ""), (exit, results));
        return messages;
    }

    /// <summary>The numbers in nested JSON arrays, flattened, with NaN for null.</summary>
    private protected static double[] Numbers(JsonNode? node) =>
        node is JsonArray items ? [.. items.SelectMany(Numbers)] : [(double?)node ?? double.NaN];

    /// <summary>Asserts that the relative L2 error is within a tolerance.</summary>
    private protected static void AssertClose(double[] expected, double[] actual, double tolerance = 1e-12)
    {
        Assert.Equal(expected.Length, actual.Length);
        Assert.InRange(Fixture.Distance(expected, actual), 0, tolerance);
    }

    /// <summary>Opens the content of a file with the tool's own readers.</summary>
    private protected static SignalArray Open(byte[] file, ReadOptions? options = null, Action<string>? warn = null)
    {
        static FileStream CreateTemporaryFile() => File.Create(Path.GetTempFileName(), 4096, FileOptions.DeleteOnClose);
        var source =
            new InputSource(new MemoryStream(file), null, warn ?? (_ => { }), File.OpenRead, CreateTemporaryFile);
        return InputFile.Read(source, options ?? new ReadOptions());
    }

    /// <summary>The path of a file in the test's folder.</summary>
    private protected string TempPath(string name) => Path.Combine(_folder.FullName, name);

    /// <summary>Writes a text file, and returns its path.</summary>
    private protected string Text(string text, string name = "table.csv")
    {
        File.WriteAllText(TempPath(name), text);
        return TempPath(name);
    }

    /// <summary>Writes a CSV with a header and one line for each index, and returns its path.</summary>
    private protected string Csv(string header, int rows, Func<int, string> formatRow, string name = "table.csv") =>
        Text(
            string.Concat(Enumerable.Range(0, rows).Select(formatRow).Prepend(header).Select(line => $"{line}\n")),
            name);

    /// <summary>Writes a .npy file, and returns its path.</summary>
    private protected string Npy(int[] shape, double[] numbers, bool isComplex = false)
    {
        string path = TempPath($"{Path.GetRandomFileName()}.npy");
        var header =
            new ArrayHeader([.. shape], isComplex, IsSingle: false, new ResultMetadata(new Coordinate("index")));
        using FileStream file = File.Create(path);
        var writer = new NpyWriter(file, header);
        writer.Write(new Tile(0, (int)header.Rows, 0, shape[^1]), numbers);
        writer.Complete();
        return path;
    }

    /// <summary>Writes a raw file of doubles, for <c>--raw f64</c> or <c>cf64</c>, and returns its path.</summary>
    private protected string RawDoubles(double[] numbers)
    {
        File.WriteAllBytes(TempPath("samples.raw"), MemoryMarshal.AsBytes(numbers.AsSpan()));
        return TempPath("samples.raw");
    }

    /// <summary>Creates a sparse raw file of zero bytes, and returns its path.</summary>
    private protected string RawZeros(long bytes)
    {
        using FileStream file = File.Create(TempPath("zeros.raw"));
        file.SetLength(bytes);
        return file.Name;
    }
}
