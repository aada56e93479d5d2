using System.Globalization;
using System.Text;
using System.Text.RegularExpressions;
using WarpFft.Interop;

namespace WarpFft;

/// <summary>
/// Sources and the headers that they reach. NVRTC gets them all as text under plain names, since on Windows it cannot open
/// every path. Its messages get the real paths back.
/// </summary>
internal sealed class SourceSet(CompileOptions options)
{
    private const string TextName = "source.cu";

    private static readonly Regex s_include = new("""^([ \t]*#[ \t]*include[ \t]*)["<]([^">\r\n]+)[">]""", RegexOptions.Multiline);
    private static readonly Regex s_plainName = new(@"warpfft-file-(\d+)");
    private static readonly Regex s_error = new(@"^(.+)\((\d+)\): (?:catastrophic )?error", RegexOptions.Multiline);

    private readonly List<string> _paths = [], _sources = [], _headers = [];
    private readonly Dictionary<string, string> _headerNames = [];

    public void AddText(string text) => _sources.AddRange([TextName, Resolve(text, null)]);

    public void AddFile(string path)
    {
        path = Path.GetFullPath(path);
        _sources.AddRange([Name(path), Resolve(File.ReadAllText(path), path)]);
    }

    /// <summary>The PTX and the warnings.</summary>
    public unsafe (string Ptx, string Log) Compile()
    {
        foreach (KeyValuePair<string, string> header in options.Headers)
        {
            _headers.AddRange([header.Key, Resolve(header.Value, null)]);
        }

        string[] flags = [.. options.Defines.Select(define => $"--define-macro={define.Key}={define.Value}"), .. options.Flags];
        string[] texts = [options.CompilerPath ?? "", .. _sources, .. _headers, .. flags, .. options.Instances];
        if (texts.Any(text => text.Contains('\0')))
        {
            throw new ArgumentException("A source, a header or an option holds a NUL. Save files as UTF-8.");
        }

        byte[] bytes = Encoding.UTF8.GetBytes(string.Join("\0", texts) + "\0");
        NativeLoader.Ensure();
        fixed (byte* start = bytes)
        {
            var request = new CompileRequest
            {
                texts = (IntPtr)start,
                length = (ulong)bytes.Length,
                sources = (uint)(_sources.Count / 2),
                headers = (uint)(_headers.Count / 2),
                options = (uint)flags.Length,
                architecture = options.ComputeCapability is { } capability ? (uint)Math.Min(int.MaxValue, Math.Max(1, (10L * capability.Major) + capability.Minor)) : 0,
            };
            try
            {
                NativeMethods.warpfft_compile(request, out Text ptx, out Text log).Check();
                return (ptx.Take(), WithPaths(log.Take()));
            }
            catch (KernelCompilationException failure)
            {
                string message = WithPaths(failure.Message);
                throw s_error.Match(message) is { Success: true, Groups: var parts }
                    ? new KernelCompilationException(message, parts[1].Value, int.Parse(parts[2].Value, CultureInfo.InvariantCulture))
                    : new KernelCompilationException(message);
            }
        }
    }

    private string Name(string path)
    {
        _paths.Add(path);
        return FormattableString.Invariant($"warpfft-file-{_paths.Count - 1}");
    }

    private string WithPaths(string log) =>
        s_plainName.Replace(log, name => int.TryParse(name.Groups[1].Value, out int number) && number < _paths.Count ? _paths[number] : name.Value);

    /// <summary>Takes in each header that a text includes and that is a file. Any other is left to the compiler.</summary>
    private string Resolve(string text, string? path) => s_include.Replace(text, include =>
    {
        string wanted = include.Groups[2].Value;
        bool isQuoted = include.Value[include.Length - 1] == '"';
        IEnumerable<string> folders = path is not null && isQuoted ? [Path.GetDirectoryName(path)!, .. options.IncludeDirectories] : options.IncludeDirectories;
        if (options.Headers.ContainsKey(wanted) || folders.Select(folder => Path.Combine(folder, wanted.Replace('\\', '/'))).FirstOrDefault(File.Exists) is not string found)
        {
            return include.Value;
        }

        found = Path.GetFullPath(found);
        if (!_headerNames.TryGetValue(found, out string? name))
        {
            _headerNames[found] = name = Name(found);
            string header = Resolve(File.ReadAllText(found), found);
            _headers.AddRange([name, header]);
        }

        return $"{include.Groups[1].Value}\"{name}\"";
    });
}
