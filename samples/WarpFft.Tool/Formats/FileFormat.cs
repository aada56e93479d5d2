using System.Text;
using System.Text.RegularExpressions;

namespace WarpFft.Tool.Formats;

/// <summary>The reader that a file needs.</summary>
internal enum FormatKind
{
    Table,
    Wav,
    Npy,
    Npz,
    Flac,
    Vorbis,
    Aiff,
    Mp3,
    Png,
    Jpeg,
    Tiff,
    MatrixMarket,
    Raw,
    SigMF,

    /// <summary>A format that the tool knows by name, but does not read.</summary>
    Unsupported,
}

/// <summary>A file format, recognised by the first bytes of a file.</summary>
/// <param name="Kind">The reader for the format.</param>
/// <param name="Name">The format as it completes the sentence "It is ...".</param>
/// <param name="Advice">For an unsupported format, how to export the data.</param>
internal sealed record FileFormat(FormatKind Kind, string Name, string Advice = "")
{
    private const int SignatureBytes = 512;

    private static readonly FileFormat s_mp3 = new(FormatKind.Mp3, "an MP3 file");

    /// <summary>Each pattern is matched against the start of the file, with one character for each byte.</summary>
    private static readonly (Regex Pattern, FileFormat Format)[] s_signatures = Compile(
    [
        (@"(RIFF|RIFX|RF64|BW64).{4}WAVE", new(FormatKind.Wav, "a WAV file")),
        (@"\x93NUMPY", new(FormatKind.Npy, "a .npy file")),
        (@"PK(\x03\x04|\x05\x06)", new(FormatKind.Npz, "a zip archive")),
        (@"fLaC", new(FormatKind.Flac, "a FLAC file")),
        (@"OggS\x00.{23}OpusHead", Unsupported("an Opus file", "Convert it to WAV, as with opusdec.")),
        (@"OggS\x00", new(FormatKind.Vorbis, "an Ogg file")),
        (@"FORM.{4}AIF[FC]", new(FormatKind.Aiff, "an AIFF file")),
        (@"\xFF[\xE2\xE3\xF2\xF3\xFA\xFB]", s_mp3),
        (@"\x89PNG", new(FormatKind.Png, "a PNG image")),
        (@"\xFF\xD8\xFF", new(FormatKind.Jpeg, "a JPEG image")),
        (@"II[*+]\x00|MM\x00[*+]", new(FormatKind.Tiff, "a TIFF image")),
        (@"(\xEF\xBB\xBF)?(?i:%%MatrixMarket)", new(FormatKind.MatrixMarket, "a Matrix Market file")),
        (@"MATLAB [0-9.]+ MAT-file", Unsupported(
            "a MATLAB file", "Export the variable as CSV with writematrix, or from Python with numpy.save.")),
        (@"\x89HDF\r\n", Unsupported(
            "an HDF5 file", "Export the dataset as .npy: numpy.save('x.npy', h5py.File(path)[name][...]).")),
        (@"\xD0\xCF\x11\xE0", Unsupported("an Excel (xls) or other Office file", "Save the sheet as CSV.")),
        (@"(0 {7}|\xFFBIOSEMI)[^\n]{160}(\d\d\D\d\d\D\d\d){2}", Unsupported(
            "an EDF or BDF file", "Export the signals as CSV from EDFbrowser, or as .npy with pyEDFlib.")),
        (@"TDS[mh].\x00\x00\x00", Unsupported(
            "a TDMS file", "Export the channel as CSV from LabVIEW or DIAdem, or as .npy with npTDMS.")),
        (@"\x00.{3}ftyp", Unsupported("an MP4, M4A or HEIF file", "Export it as WAV, FLAC, PNG or TIFF.")),
        (@"GIF8[79]a|RIFF.{4}WEBP|BM.{4}\x00{4}", Unsupported("a GIF, WebP or BMP image", "Export it as PNG or TIFF.")),
        (@"\x1F\x8B\x08|.{257}ustar[ \x00]", Unsupported("a gzip or tar archive", "Unpack it first.")),
        (@"\{\s*""[ -~]*?""\s*:", Unsupported("JSON", "Save the array as .npy or CSV, as the flag -o does.")),
    ]);

    public static FileFormat Table { get; } = new(FormatKind.Table, "a table");

    public static FileFormat Raw { get; } = new(FormatKind.Raw, "raw samples");

    public static FileFormat SigMF { get; } = new(FormatKind.SigMF, "a SigMF recording");

    /// <summary>Whether the signature is long enough that raw samples do not start with it by chance.</summary>
    public bool IsCertain =>
        Kind is not (FormatKind.Table or FormatKind.Mp3 or FormatKind.Jpeg or FormatKind.Unsupported);

    /// <summary>The format whose signature the file starts with, or <see cref="Table"/> if there is none.</summary>
    public static FileFormat Detect(Stream stream)
    {
        string start = ReadText(stream, 0);
        if (start is ['I', 'D', '3', >= '\x02' and <= '\x04', _, _, _, _, _, _, ..])
        {
            // An ID3 tag precedes MP3 and sometimes FLAC. Its size is stored in four bytes of 7 bits each.
            int tagBytes = 10 + start[6..10].Aggregate(0, (size, part) => (size << 7) | (part & 0x7F));
            return Match(ReadText(stream, tagBytes)) is { Kind: FormatKind.Flac } flac ? flac : s_mp3;
        }

        return Match(start);
    }

    private static FileFormat Unsupported(string name, string advice) => new(FormatKind.Unsupported, name, advice);

    private static (Regex, FileFormat)[] Compile((string Pattern, FileFormat Format)[] signatures) => Array.ConvertAll(
        signatures, signature => (new Regex($"^(?:{signature.Pattern})", RegexOptions.Singleline), signature.Format));

    private static FileFormat Match(string start) => s_signatures
        .Where(signature => signature.Pattern.IsMatch(start))
        .Select(signature => signature.Format)
        .FirstOrDefault(Table);

    private static string ReadText(Stream stream, long position)
    {
        byte[] bytes = new byte[SignatureBytes];
        stream.Position = position;
        int count = stream.ReadAtLeast(bytes, bytes.Length, throwOnEndOfStream: false);
        return Encoding.Latin1.GetString(bytes, 0, count);
    }
}
