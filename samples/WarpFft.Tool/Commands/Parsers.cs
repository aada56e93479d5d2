using System.CommandLine.Parsing;

namespace WarpFft.Tool.Commands;

internal static class Parsers
{
    /// <summary>Makes an option's value wrong usage.</summary>
    public static T? Refuse<T>(ArgumentResult result, string expected)
    {
        result.AddError($"{((OptionResult)result.Parent!).Option.Name} takes {expected}, not '{result.Tokens[0].Value}'.");
        return default;
    }
}
