using System.IO.Compression;
using WarpFft.Tool.Data;

namespace WarpFft.Tool.Formats.Npy;

/// <summary>Reads one array of NumPy's .npz format, which is a zip archive of .npy files.</summary>
internal static class NpzReader
{
    private const string Extension = ".npy";
    private const int MaxNamesListed = 12;

    private static readonly uint[] s_crcTable = [.. Enumerable.Range(0, 256).Select(CrcOfByte)];

    /// <summary>Reads the array of that name or, with no name, the archive's only array.</summary>
    public static SignalArray Read(InputSource source, string? name)
    {
        using ZipArchive archive = Open(source.Stream);
        ZipArchiveEntry entry = Choose(archive, name);
        using (Stream start = entry.Open())
        {
            double values = NpyHeader.Read(start, entry.Length).Shape.Aggregate(1.0, (count, length) => count * length);
            if (values > InputFile.MaxExpandedValues)
            {
                throw new InvalidDataException(
                    $"Its array has {values:F0} values; the limit is {InputFile.MaxExpandedValues}. Save it as .npy.");
            }
        }

        Stream extracted = source.CreateTemporaryFile();
        Extract(entry, extracted);
        return NpyReader.Read(extracted) with { Source = $"array '{UserText.Abbreviate(NameOf(entry))}'" };
    }

    private static ZipArchive Open(Stream stream)
    {
        try
        {
            var archive = new ZipArchive(stream, ZipArchiveMode.Read, leaveOpen: true);
            _ = archive.Entries;
            return archive;
        }
        catch (InvalidDataException cause)
        {
            throw new InvalidDataException("It is a zip archive that is damaged or cut short.", cause);
        }
    }

    private static ZipArchiveEntry Choose(ZipArchive archive, string? name)
    {
        ZipArchiveEntry[] arrays =
            [.. archive.Entries.Where(entry => entry.FullName.EndsWith(Extension, StringComparison.Ordinal))];
        if (arrays.Length == 0)
        {
            bool isSpreadsheet = (archive.GetEntry("xl/workbook.xml") ?? archive.GetEntry("content.xml")) is not null;
            throw new InvalidDataException(isSpreadsheet
                ? "It is a spreadsheet (xlsx or ods), which the tool does not read. Save the sheet as CSV."
                : "It is a zip archive with no .npy file in it. Unpack it first.");
        }

        string names = string.Join(", ", arrays.Take(MaxNamesListed).Select(NameOf).Select(UserText.Abbreviate))
            + (arrays.Length > MaxNamesListed ? " and more" : "");
        if (name is null)
        {
            return arrays is [ZipArchiveEntry only] ? only : throw new InvalidDataException(
                $"It holds {arrays.Length} arrays: {names}. Pick one with --array NAME, or save it alone as .npy.");
        }

        return Array.Find(arrays, entry => NameOf(entry) == name || entry.FullName == name)
            ?? throw new InvalidDataException($"It has no array '{UserText.Abbreviate(name)}'. It has {names}.");
    }

    private static string NameOf(ZipArchiveEntry entry) => entry.FullName[..^Extension.Length];

    /// <summary>Copies an entry and verifies its CRC-32, which <see cref="ZipArchive"/> does not do.</summary>
    private static void Extract(ZipArchiveEntry entry, Stream destination)
    {
        using Stream content = entry.Open();
        byte[] buffer = new byte[1 << 16];
        uint crc = uint.MaxValue;
        for (int count = content.Read(buffer); count > 0; count = content.Read(buffer))
        {
            foreach (byte value in buffer.AsSpan(0, count))
            {
                crc = s_crcTable[(byte)crc ^ value] ^ (crc >> 8);
            }

            destination.Write(buffer, 0, count);
        }

        if (~crc != entry.Crc32)
        {
            throw new InvalidDataException("It is damaged: its array does not match its checksum.");
        }
    }

    private static uint CrcOfByte(int value)
    {
        const uint Polynomial = 0xEDB88320;
        uint crc = (uint)value;
        for (int bit = 0; bit < 8; bit++)
        {
            crc = (crc >> 1) ^ ((crc & 1) * Polynomial);
        }

        return crc;
    }
}
