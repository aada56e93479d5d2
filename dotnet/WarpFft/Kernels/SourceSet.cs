using System.Globalization;
using System.Text;
using System.Text.RegularExpressions;
using WarpFft.Interop;

namespace WarpFft;

/// <summary>
/// CUDA sources and the headers that they include. NVRTC cannot open every path on Windows, so it is given each file as
/// text under an ASCII alias. In its messages, the aliases are replaced by the real paths.
/// </summary>
internal sealed class SourceSet(CompileOptions options)
{
    private const string TextName = "source.cu";

    private static readonly Regex s_include =
        new("""^(?<directive>[ \t]*#[ \t]*include[ \t]*)["<](?<name>[^">\r\n]+)[">]""", RegexOptions.Multiline);

    private static readonly Regex s_alias = new(@"warpfft-file-(?<index>\d+)");

    private static readonly Regex s_error =
        new(@"^(?<file>.+)\((?<line>\d+)\): (?:catastrophic )?error", RegexOptions.Multiline);

    /// <summary>The path of each file, by the index in its alias.</summary>
    private readonly List<string> _paths = [];

    private readonly List<(string Name, string Text)> _sources = [];
    private readonly List<(string Name, string Text)> _headers = [];
    private readonly Dictionary<string, string> _headerAliases = [];

    public void AddText(string text) => _sources.Add((TextName, ResolveIncludes(text, path: null)));

    public void AddFile(string path)
    {
        path = Path.GetFullPath(path);
        _sources.Add((CreateAlias(path), ResolveIncludes(File.ReadAllText(path), path)));
    }

    /// <summary>
    /// Compiles and links the sources, which came from the public parameter <paramref name="parameter"/>.
    /// </summary>
    public unsafe (string Ptx, string Log) Compile(string parameter)
    {
        foreach (KeyValuePair<string, string> header in options.Headers)
        {
            _headers.Add((header.Key, ResolveIncludes(header.Value, path: null)));
        }

        IEnumerable<string> defines = options.Defines.Select(define => $"--define-macro={define.Key}={define.Value}");
        string[] flags = [.. defines, .. options.Flags];
        string[] files = [.. _sources.Concat(_headers).SelectMany(file => new[] { file.Name, file.Text })];
        string[] texts = [options.CompilerPath ?? "", .. files, .. flags, .. options.Instances];
        if (texts.FirstOrDefault(text => text.Contains('\0')) is string wrong)
        {
            bool isInFile = files.Contains(wrong) && !options.Headers.Values.Contains(wrong);
            throw new ArgumentException(
                "A source, a header or an option holds a NUL. Save files as UTF-8.",
                isInFile ? parameter : nameof(options));
        }

        byte[] bytes = Encoding.UTF8.GetBytes(string.Join("\0", texts) + "\0");
        NativeLoader.EnsureLoaded();
        fixed (byte* start = bytes)
        {
            var request = new CompileRequest
            {
                texts = (IntPtr)start,
                length = (ulong)bytes.Length,
                sources = (uint)_sources.Count,
                headers = (uint)_headers.Count,
                options = (uint)flags.Length,
                architecture = ToArchitecture(options.ComputeCapability),
            };
            try
            {
                NativeMethods.warpfft_compile(request, out Text ptx, out Text log).Check();
                return (ptx.Consume(), RestorePaths(log.Consume()));
            }
            catch (KernelCompilationException failure)
            {
                throw WithLocation(RestorePaths(failure.Message));
            }
        }
    }

    /// <summary>Converts a compute capability to 10 major + minor, or to 0 for the compiler's default.</summary>
    private static uint ToArchitecture(Version? capability) => capability is null
        ? 0
        : (uint)Math.Min(int.MaxValue, Math.Max(1, (10L * capability.Major) + capability.Minor));

    /// <summary>Creates the exception for a compiler's message, with the file and line of its first error.</summary>
    private static KernelCompilationException WithLocation(string message)
    {
        Match error = s_error.Match(message);
        if (!error.Success)
        {
            return new KernelCompilationException(message);
        }

        int line = int.Parse(error.Groups["line"].Value, CultureInfo.InvariantCulture);
        return new KernelCompilationException(message, error.Groups["file"].Value, line);
    }

    private string CreateAlias(string path)
    {
        _paths.Add(path);
        return FormattableString.Invariant($"warpfft-file-{_paths.Count - 1}");
    }

    private string RestorePaths(string log) => s_alias.Replace(log, alias =>
        int.TryParse(alias.Groups["index"].Value, out int index) && index < _paths.Count ? _paths[index] : alias.Value);

    /// <summary>
    /// Adds each included header that is a file, and rewrites its directive to use the alias. Other includes are left
    /// to the compiler.
    /// </summary>
    private string ResolveIncludes(string text, string? path) => s_include.Replace(text, include =>
    {
        string name = include.Groups["name"].Value;
        bool isQuoted = include.Value[include.Length - 1] == '"';
        IEnumerable<string> folders = path is not null && isQuoted
            ? [Path.GetDirectoryName(path)!, .. options.IncludeDirectories]
            : options.IncludeDirectories;
        IEnumerable<string> candidates = folders.Select(folder => Path.Combine(folder, name.Replace('\\', '/')));
        if (options.Headers.ContainsKey(name) || candidates.FirstOrDefault(File.Exists) is not string found)
        {
            return include.Value;
        }

        found = Path.GetFullPath(found);
        if (!_headerAliases.TryGetValue(found, out string? alias))
        {
            alias = CreateAlias(found);
            _headerAliases[found] = alias;
            _headers.Add((alias, ResolveIncludes(File.ReadAllText(found), found)));
        }

        return $"{include.Groups["directive"].Value}\"{alias}\"";
    });
}
