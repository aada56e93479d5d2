using System.CommandLine;
using System.CommandLine.Parsing;
using WarpFft.Tool.Cli;
using static WarpFft.Tool.Cli.OptionFactory;

namespace WarpFft.Tool.Commands;

/// <summary>The <c>--window</c> flag.</summary>
internal static class WindowOption
{
    private const string Names = "hann, hamming, blackman, blackmanharris, flattop, bartlett, rectangular, "
        + "tukey:ALPHA, kaiser:BETA or gaussian:DEVIATION";

    public static Option<Window?> Create(string defaultName) => new("--window")
    {
        Description = $"One of {Names}. [default: {defaultName}]",
        HelpName = "W",
        Arity = ArgumentArity.ExactlyOne,
        CustomParser = Parse,
    };

    private static Window? Parse(ArgumentResult result)
    {
        string[] parts = result.Tokens[0].Value.ToLowerInvariant().Split(':');
        double? parameter = parts is [_, string text] ? ParseNumber<double>(text) : null;
        try
        {
            return (parts[0].Replace("-", "", StringComparison.Ordinal), parts.Length, parameter) switch
            {
                ("hann" or "hanning", 1, _) => Window.Hann,
                ("hamming", 1, _) => Window.Hamming,
                ("blackman", 1, _) => Window.Blackman,
                ("blackmanharris", 1, _) => Window.BlackmanHarris,
                ("flattop", 1, _) => Window.FlatTop,
                ("bartlett", 1, _) => Window.Bartlett,
                ("rectangular" or "boxcar", 1, _) => Window.Rectangular,
                ("tukey", 1, _) => Window.Tukey(),
                ("tukey", _, double alpha) => Window.Tukey(alpha),
                ("kaiser", _, double beta) => Window.Kaiser(beta),
                ("gaussian", _, double deviation) => Window.Gaussian(deviation),
                _ => Refuse<Window>(result, Names),
            };
        }
        catch (Exception failure) when (failure is ArgumentException or WarpFftException)
        {
            result.AddError(Application.UserMessage(failure));
            return null;
        }
    }
}
