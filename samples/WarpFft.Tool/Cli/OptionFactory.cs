using System.CommandLine;
using System.CommandLine.Parsing;
using System.Globalization;
using System.Numerics;
using WarpFft.Tool.Formats;

namespace WarpFft.Tool.Cli;

/// <summary>The kinds of option that several commands take.</summary>
internal static class OptionFactory
{
    /// <summary>Makes an option's value wrong usage.</summary>
    public static T? Refuse<T>(ArgumentResult result, string expected)
    {
        result.AddError($"{((OptionResult)result.Parent!).Option.Name} takes {expected}, not '{result.Tokens[0].Value}'.");
        return default;
    }

    public static Argument<string> FileArgument(string name, string description) => new(name) { Description = description, CustomParser = ParseInput };

    public static Option<string?> OutputFile(string name, string description, params string[] extensions) => new(name)
    {
        Description = description,
        HelpName = "FILE",
        CustomParser = result => extensions.Any(extension => CommandRun.HasType(result.Tokens[0].Value, extension))
            ? result.Tokens[0].Value
            : Refuse<string>(result, $"a file ending in {string.Join(" or ", extensions)}"),
    };

    public static Option<int?> Count(string name, string things, string description) => new(name)
    {
        Description = description,
        HelpName = "N",
        CustomParser = result => int.TryParse(result.Tokens[0].Value, NumberStyles.None, CultureInfo.InvariantCulture, out int count)
            ? count
            : Refuse<int?>(result, $"a whole number of {things} from 0 up"),
    };

    /// <summary>An option that takes one of some words, in any letter case. The first is the default.</summary>
    public static Option<string> Choice(string name, string description, params string[] words) => new(name)
    {
        Description = description,
        HelpName = string.Join('|', words),
        DefaultValueFactory = _ => words[0],
        CustomParser = result => words.FirstOrDefault(word => word.Equals(result.Tokens[0].Value, StringComparison.OrdinalIgnoreCase))
            ?? Refuse<string>(result, string.Join(" or ", words)),
    };

    public static Option<T?> Positive<T>(string name, string valueName, string description)
        where T : struct, INumber<T> => new(name)
        {
            Description = description,
            HelpName = valueName,
            CustomParser = result => T.TryParse(result.Tokens[0].Value, NumberStyles.Float, CultureInfo.InvariantCulture, out T value)
                && value > T.Zero && T.IsFinite(value)
                ? value
                : Refuse<T?>(result, value is int ? "a whole number from 1 up" : "a number above 0, such as 44100 or 0.5"),
        };

    /// <summary>The parser would take a mistyped option for the file, and then complain of the file.</summary>
    private static string ParseInput(ArgumentResult result)
    {
        string path = result.Tokens[0].Value;
        if (path is ['-', _, ..] && !File.Exists(path))
        {
            result.AddError($"There is no option {path}.");
        }

        return path;
    }
}
