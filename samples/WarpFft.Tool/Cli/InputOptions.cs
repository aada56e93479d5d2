using System.CommandLine;
using WarpFft.Tool.Formats;
using WarpFft.Tool.Formats.Raw;
using static WarpFft.Tool.Cli.OptionFactory;

namespace WarpFft.Tool.Cli;

/// <summary>The flags that describe an input file.</summary>
internal sealed class InputOptions
{
    /// <summary>The help text of a command's input file.</summary>
    public const string FileDescription = "A WAV file, a table, a .npy file or raw samples. A dash is standard input.";

    private readonly Option<string?> _column = new("--column")
    {
        Description = "A table's column by name or number, a recording's channel, or all. Numbers count from 1.",
        HelpName = "C|all",
    };

    private readonly Option<RawType?> _raw = new("--raw")
    {
        Description = $"The file is raw samples: {RawType.Names}.",
        HelpName = "TYPE",
        Arity = ArgumentArity.ExactlyOne,
        CustomParser = result => RawType.Parse(result.Tokens[0].Value) ?? Refuse<RawType>(result, RawType.Names),
    };

    private readonly Option<double?> _rate = Positive<double>("--rate", "HZ", "Samples per second, in place of the file's own.");
    private readonly Option<int?> _channels = Positive<int>("--channels", "N", "The interleaved channels of a raw file. [default: 1]");
    private readonly Option<int?> _skip = Count("--skip", "lines", "Pass over a table's first N lines.");
    private readonly Option<string> _decimal = Choice("--decimal", "A table's decimal mark.", "auto", "point", "comma");

    /// <summary>Adds the flags to a command. One that reads only matrices gets no flags that describe signals.</summary>
    public void AddTo(Command command, bool readsSignals)
    {
        Option[] signalOptions = readsSignals ? [_column, _rate, _raw, _channels] : [];
        Array.ForEach([.. signalOptions, _skip, _decimal], command.Add);
        command.Validators.Add(result =>
        {
            if (result.GetResult(_channels) is not null && result.GetResult(_raw) is null)
            {
                result.AddError("--channels describes a raw file, and needs --raw. --column picks a channel.");
            }
        });
    }

    /// <summary>The options for a command's main input.</summary>
    public ReadOptions ForFirstFile(ParseResult parsed, ReadMode mode)
    {
        string? column = parsed.GetValue(_column);
        bool isAll = string.Equals(column, "all", StringComparison.OrdinalIgnoreCase);
        return ForSecondFile(parsed, mode) with
        {
            Column = isAll ? null : column,
            AllColumns = isAll,
            Rate = parsed.GetValue(_rate),
            Raw = parsed.GetValue(_raw),
            Channels = parsed.GetValue(_channels) ?? 1,
            Skip = parsed.GetValue(_skip) ?? 0,
        };
    }

    /// <summary>The options for a command's other input, such as a filter.</summary>
    public ReadOptions ForSecondFile(ParseResult parsed, ReadMode mode) => new(mode)
    {
        DecimalMark = parsed.GetValue(_decimal) switch
        {
            "point" => '.',
            "comma" => ',',
            _ => null,
        },
    };
}
