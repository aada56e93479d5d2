using System.CommandLine;
using System.CommandLine.Parsing;
using System.Globalization;
using System.Numerics;
using WarpFft.Tool.Data;

namespace WarpFft.Tool.Cli;

/// <summary>Creates the kinds of option that several commands take.</summary>
internal static class OptionFactory
{
    /// <summary>Reports an option's value as a usage error.</summary>
    public static T? Refuse<T>(ArgumentResult result, string expected)
    {
        string name = ((OptionResult)result.Parent!).Option.Name;
        result.AddError($"{name} takes {expected}, not '{result.Tokens[0].Value}'.");
        return default;
    }

    /// <summary>Parses a finite number with a decimal point, or returns null.</summary>
    public static T? ParseNumber<T>(string text)
        where T : struct, INumber<T> =>
        T.TryParse(text, NumberStyles.Float, CultureInfo.InvariantCulture, out T value) && T.IsFinite(value)
            ? value
            : null;

    public static Argument<string> FileArgument(string name, string description) =>
        new(name) { Description = description, CustomParser = ParseInputPath };

    /// <summary>An option that names an output file with one of the extensions.</summary>
    public static Option<string?> OutputPath(string name, string description, params string[] extensions) => new(name)
    {
        Description = description,
        HelpName = "FILE",
        CustomParser = result => extensions.Any(extension => FileSet.HasExtension(result.Tokens[0].Value, extension))
            ? result.Tokens[0].Value
            : Refuse<string>(result, $"a file ending in {string.Join(" or ", extensions)}"),
    };

    /// <summary>An option that takes a whole number from 0 up. The plural noun says what it counts.</summary>
    public static Option<int?> Count(string name, string noun, string description) =>
        Number<int>(name, "N", description, $"a whole number of {noun} from 0 up", value => value >= 0);

    /// <summary>An option that takes a number above 0.</summary>
    public static Option<T?> Positive<T>(string name, string valueName, string description)
        where T : struct, INumber<T>
    {
        string expected = T.Zero is int ? "a whole number from 1 up" : "a number above 0, such as 44100 or 0.5";
        return Number<T>(name, valueName, description, expected, value => value > T.Zero);
    }

    /// <summary>An option that takes a finite number. The usage error says that it takes what is expected.</summary>
    public static Option<T?> Number<T>(
        string name, string valueName, string description, string expected, Func<T, bool>? isValid = null)
        where T : struct, INumber<T>
    {
        T? Parse(ArgumentResult result) => ParseNumber<T>(result.Tokens[0].Value) is T value
            && (isValid is null || isValid(value))
                ? value
                : Refuse<T?>(result, expected);
        return new(name) { Description = description, HelpName = valueName, CustomParser = Parse };
    }

    /// <summary>An option that takes two frequencies, as LO:HI.</summary>
    public static Option<FrequencyRange?> Frequencies(string name, string description) => new(name)
    {
        Description = description,
        HelpName = "LO:HI",
        Arity = ArgumentArity.ExactlyOne,
        CustomParser = result =>
            Array.ConvertAll(result.Tokens[0].Value.Split(':'), ParseNumber<double>) is [double low, double high]
            && low < high
                ? new FrequencyRange(low, high)
                : Refuse<FrequencyRange>(result, "two frequencies with the lower first, such as 20:2000"),
    };

    /// <summary>An option that takes one of the words, in any letter case. The first word is the default.</summary>
    public static Option<string> Choice(string name, string description, params string[] words)
    {
        Option<string> option = OptionalChoice(name, description, words);
        option.DefaultValueFactory = _ => words[0];
        return option;
    }

    /// <summary>An option that takes one of the words, in any letter case, and is null when it is absent.</summary>
    public static Option<string> OptionalChoice(string name, string description, params string[] words) => new(name)
    {
        Description = description,
        HelpName = string.Join('|', words),
        CustomParser = result =>
            words.FirstOrDefault(word => word.Equals(result.Tokens[0].Value, StringComparison.OrdinalIgnoreCase))
            ?? Refuse<string>(result, string.Join(" or ", words)),
    };

    /// <summary>Reports a mistyped option, which the parser would otherwise take for the name of a file.</summary>
    private static string ParseInputPath(ArgumentResult result)
    {
        string path = result.Tokens[0].Value;
        if (path is ['-', _, ..] && !File.Exists(path))
        {
            result.AddError($"There is no option {path}.");
        }

        return path;
    }
}
