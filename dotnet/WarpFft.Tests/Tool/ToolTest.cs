using System.Text.Json.Nodes;
using WarpFft.Tool.Cli;
using WarpFft.Tool.Data;
using WarpFft.Tool.Formats;
using WarpFft.Tool.Formats.Npy;

namespace WarpFft.Tests.Tool;

/// <summary>Runs the tool in this process, with a folder of its own for files.</summary>
public abstract class ToolTest : IDisposable
{
    private readonly DirectoryInfo _folder = Directory.CreateTempSubdirectory("warpfft тест ");

    public void Dispose()
    {
        _folder.Delete(recursive: true);
        GC.SuppressFinalize(this);
    }

    private protected static (int Exit, string Results, string Messages) Run(params string[] arguments) => Pipe([], arguments);

    private protected static (int Exit, string Results, string Messages) Pipe(byte[] input, params string[] arguments)
    {
        using StringWriter results = new(), messages = new();
        return (Application.Run(arguments, new Terminal(results, messages) { OpenInput = () => new MemoryStream(input) }), results.ToString(), messages.ToString());
    }

    /// <summary>The standard output of a run that has to succeed.</summary>
    private protected static string Results(params string[] arguments)
    {
        (int exit, string results, string messages) = Run(arguments);
        Assert.True(exit == 0, messages);
        return results;
    }

    private protected static JsonNode Json(params string[] arguments) => JsonNode.Parse(Results([.. arguments, "--json"]))!;

    /// <summary>The message of a run that has to fail.</summary>
    private protected static string Refusal(params string[] arguments)
    {
        (int exit, string results, string messages) = Run(arguments);
        Assert.Equal((1, ""), (exit, results));
        return messages;
    }

    private protected static double[] Numbers(JsonNode? node) => node is JsonArray items ? [.. items.SelectMany(Numbers)] : [(double?)node ?? double.NaN];

    internal static NumericArray Load(string path) => Open(File.ReadAllBytes(path)).ToArray();

    private protected static SignalArray Open(byte[] file, ReadOptions? options = null, Action<string>? warn = null) =>
        InputFile.Read(
            new InputSource(new MemoryStream(file), null, warn ?? (_ => { }), File.OpenRead, () => File.Create(Path.GetTempFileName(), 4096, FileOptions.DeleteOnClose)),
            options ?? new ReadOptions());

    private protected string Scratch(string name) => Path.Combine(_folder.FullName, name);

    private protected string Text(string text, string name = "table.csv")
    {
        File.WriteAllText(Scratch(name), text);
        return Scratch(name);
    }

    private protected string Npy(int[] shape, double[] numbers, bool isComplex = false)
    {
        string path = Scratch($"{Path.GetRandomFileName()}.npy");
        var form = new ArrayHeader([.. shape], isComplex, IsSingle: false, new ResultMetadata(new Coordinate("index")));
        using FileStream file = File.Create(path);
        new NpyWriter(file, form).Write(new Tile(0, (int)form.Rows, 0, shape[^1]), numbers);
        return path;
    }
}
