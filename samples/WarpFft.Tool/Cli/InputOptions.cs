using System.CommandLine;
using System.CommandLine.Parsing;
using System.Text;
using WarpFft.Tool.Data;
using WarpFft.Tool.Formats;
using WarpFft.Tool.Formats.Raw;
using static WarpFft.Tool.Cli.OptionFactory;

namespace WarpFft.Tool.Cli;

/// <summary>The flags that describe an input file.</summary>
internal sealed class InputOptions
{
    /// <summary>The help text of a command's input file.</summary>
    public const string FileDescription =
        "A recording, a table, an image, a NumPy array or raw samples. A dash is standard input.";

    private readonly Option<string?> _column = new("--column")
    {
        Description = "A table's column by name or number, a recording's channel, or all. Numbers count from 1.",
        HelpName = "C|all",
    };

    private readonly Option<double?> _rate = Positive<double>(
        "--rate", "HZ", "Samples per second, in place of the file's own. A table's times are then ignored.");

    private readonly Option<bool> _iq = new("--iq")
    {
        Description = "The file's two channels or columns are the I and Q of one complex signal.",
    };

    private readonly Option<RawType?> _raw = new("--raw")
    {
        Description = $"The file is raw samples: {RawType.Names}.",
        HelpName = "TYPE",
        Arity = ArgumentArity.ExactlyOne,
        CustomParser = result => RawType.Parse(result.Tokens[0].Value) ?? Refuse<RawType>(result, RawType.Names),
    };

    private readonly Option<int?> _channels = Positive<int>(
        "--channels", "N", "The number of interleaved channels in a raw file. [default: 1]");

    private readonly Option<string?> _array = new("--array")
    {
        Description = "The array to read from an .npz file that holds several.",
        HelpName = "NAME",
    };

    private readonly Option<int?> _skip = Count("--skip", "lines", "Skip a table's first N lines.");
    private readonly Option<string> _decimal = Choice("--decimal", "A table's decimal mark.", "auto", "point", "comma");

    private readonly Option<char?> _separator = new("--separator")
    {
        Description = "A table's separator: comma, semicolon, tab, space, bar or a character. [default: auto]",
        HelpName = "S",
        CustomParser = ParseSeparator,
    };

    private readonly Option<Encoding?> _encoding = new("--encoding")
    {
        Description = "The encoding of a table that has no byte order mark, such as windows-1252. [default: utf-8]",
        HelpName = "NAME",
        Arity = ArgumentArity.ExactlyOne,
        CustomParser = ParseEncoding,
    };

    /// <summary>
    /// Adds the flags to a command. One that reads only matrices gets no flags that describe signals.
    /// </summary>
    public void AddTo(Command command, bool readsSignals)
    {
        Option[] signalOptions = readsSignals ? [_column, _rate, _iq, _raw, _channels] : [];
        Array.ForEach([.. signalOptions, _array, _skip, _decimal, _separator, _encoding], command.Add);
        command.Validators.Add(result =>
        {
            bool IsGiven(Option option) => result.GetResult(option) is { Implicit: false };

            string? input =
                result.Children.OfType<ArgumentResult>().SelectMany(file => file.Tokens).FirstOrDefault()?.Value;
            if (IsGiven(_channels) && !IsGiven(_raw) && RawType.FromExtension(input) is null)
            {
                result.AddError("--channels describes a raw file, and needs --raw. --column picks a channel.");
            }

            if (IsGiven(_iq) && IsGiven(_column))
            {
                result.AddError("--iq reads both channels as one signal, so --column cannot pick one of them.");
            }
        });
    }

    /// <summary>The options for a command's main input.</summary>
    public ReadOptions ForFirstFile(ParseResult parsed, ReadMode mode)
    {
        string? column = parsed.GetValue(_column);
        bool isAll = string.Equals(column, "all", StringComparison.OrdinalIgnoreCase);
        int files = parsed.CommandResult.Children.OfType<ArgumentResult>().Sum(argument => argument.Tokens.Count);
        return ForEveryFile(parsed, mode) with
        {
            Column = isAll ? null : column,
            AllColumns = isAll,
            Rate = parsed.GetValue(_rate),
            IsIq = parsed.GetValue(_iq),
            Raw = parsed.GetValue(_raw),
            Channels = parsed.GetValue(_channels) ?? 1,
            ArrayName = parsed.GetValue(_array),
            Skip = parsed.GetValue(_skip) ?? 0,
            OtherFileMayBeTable = files > 1,
        };
    }

    /// <summary>The options for a command's other input, such as a filter, once the main input has been read.</summary>
    public ReadOptions ForSecondFile(ParseResult parsed, ReadMode mode, SignalArray first) =>
        ForEveryFile(parsed, mode) with { OtherFileMayBeTable = first.IsTable };

    private static char? ParseSeparator(ArgumentResult result) => result.Tokens[0].Value.ToLowerInvariant() switch
    {
        "auto" => null,
        "comma" => ',',
        "semicolon" => ';',
        "tab" or "\t" or @"\t" => '\t',
        "space" or "spaces" => ' ',
        "bar" or "pipe" => '|',
        [>= ' ' and <= '~' and not ('"' or '.' or '+' or '-') and char mark] when !char.IsLetterOrDigit(mark) => mark,
        _ => Refuse<char?>(result, "comma, semicolon, tab, space, bar or one punctuation character"),
    };

    private static Encoding? ParseEncoding(ArgumentResult result)
    {
        Encoding.RegisterProvider(CodePagesEncodingProvider.Instance);
        try
        {
            return Encoding.GetEncoding(result.Tokens[0].Value);
        }
        catch (Exception failure) when (failure is ArgumentException or NotSupportedException)
        {
            return Refuse<Encoding>(result, "the name of an encoding, such as windows-1252, shift_jis or utf-16");
        }
    }

    private ReadOptions ForEveryFile(ParseResult parsed, ReadMode mode) => new(mode)
    {
        DecimalMark = parsed.GetValue(_decimal) switch
        {
            "point" => '.',
            "comma" => ',',
            _ => null,
        },
        Separator = parsed.GetValue(_separator),
        Encoding = parsed.GetValue(_encoding),
    };
}
