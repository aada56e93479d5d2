using System.Text;

namespace WarpFft.Tests.Tool;

internal static class Mutations
{
    /// <summary>Words of .NET's own messages, which tell a user nothing.</summary>
    public const string Leaks = "Parameter|Index was|argument|Destination";

    private static readonly string[] s_pieces = [",", ";", "\t", " ", "\n", "\n\n", "\r", "\"", "-", ".", "e", "e999", "0", "9999999999", "#", "%", "(", "[s]", "nan", "x", "\u00A0", ""];

    /// <summary>Copies of a text file, each with a few pieces put in or cut out, or with its end lost.</summary>
    public static IEnumerable<byte[]> Of(byte[] original, Random random, int count)
    {
        for (int attempt = 0; attempt < count; attempt++)
        {
            byte[] bytes = original[..(attempt % 3 == 0 ? random.Next(original.Length) : original.Length)];
            for (int change = random.Next(1, 5); change > 0; change--)
            {
                int start = random.Next(bytes.Length + 1), end = Math.Min(bytes.Length, start + random.Next(attempt % 2 == 0 ? 2 : 12));
                bytes = [.. bytes[..start], .. random.Next(9) == 0 ? [(byte)random.Next(256)] : Encoding.UTF8.GetBytes(s_pieces[random.Next(s_pieces.Length)]), .. bytes[end..]];
            }

            yield return bytes;
        }
    }
}
