using WarpFft.Tool;
using WarpFft.Tool.Files;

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

    private protected static (int Exit, string Results, string Messages) Run(params string[] arguments)
    {
        using StringWriter results = new(), messages = new();
        return (Cli.Run(arguments, new Terminal(results, messages)), results.ToString(), messages.ToString());
    }

    /// <summary>The standard output of a run that has to succeed.</summary>
    private protected static string Results(params string[] arguments)
    {
        (int exit, string results, string messages) = Run(arguments);
        Assert.True(exit == 0, messages);
        return results;
    }

    internal static NumericArray Load(string path) => InputFile.Read(path, new Terminal(TextWriter.Null, TextWriter.Null));

    private protected string Scratch(string name) => Path.Combine(_folder.FullName, name);

    private protected string Npy(int[] shape, double[] numbers, bool isComplex = false)
    {
        string path = Scratch($"{Path.GetRandomFileName()}.npy");
        OutputFile.Write(path, new NumericArray(shape, numbers, isComplex), new Columns("index"));
        return path;
    }
}
