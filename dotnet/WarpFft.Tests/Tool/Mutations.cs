using System.Text;

namespace WarpFft.Tests.Tool;

/// <summary>Damaged copies of a text file, for tests that a reader rejects them with its own message.</summary>
internal static class Mutations
{
    /// <summary>A regex for .NET's own exception messages, which must not reach the user.</summary>
    public const string FrameworkErrors =
        "Parameter|Index was|argument|Destination|Sequence contains|Object reference";

    private static readonly string[] s_insertions =
    [
        ",", ";", "\t", " ", "\n", "\n\n", "\r", "\"", "-", ".", "e", "e999", "0", "9999999999", "#", "%", "(", "[s]",
        "nan", "x", "\u00A0", "",
    ];

    /// <summary>Each copy has a few short runs of bytes replaced. A third of them are also truncated.</summary>
    public static IEnumerable<byte[]> Of(byte[] original, Random random, int count)
    {
        for (int attempt = 0; attempt < count; attempt++)
        {
            byte[] bytes = original[..(attempt % 3 == 0 ? random.Next(original.Length) : original.Length)];
            for (int change = random.Next(1, 5); change > 0; change--)
            {
                int start = random.Next(bytes.Length + 1);
                int end = Math.Min(bytes.Length, start + random.Next(attempt % 2 == 0 ? 2 : 12));
                byte[] inserted = random.Next(9) == 0
                    ? [(byte)random.Next(256)]
                    : Encoding.UTF8.GetBytes(s_insertions[random.Next(s_insertions.Length)]);
                bytes = [.. bytes[..start], .. inserted, .. bytes[end..]];
            }

            yield return bytes;
        }
    }
}
