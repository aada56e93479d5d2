using WarpFft.Tool.Files;

namespace WarpFft.Tool;

/// <summary>One signal of a file, where it came from, and its samples per second if they are known.</summary>
internal sealed record Series(NumericArray Signal, string Source, double? Rate)
{
    /// <summary>One of a recording's rows, or one of a table's columns. A single row is a signal too.</summary>
    public static Series Select(NumericArray file, string? choice, double? rate)
    {
        bool isRecording = file.Rate is not null;
        (int count, int series) = file.Shape switch
        {
            [_] or [1, _] => (file.Count, 1),
            [int channels, int frames] when isRecording => (frames, channels),
            [int rows, int columns] when rows >= columns || choice is not null => (rows, columns),
            [int rows, int columns] => throw new InvalidDataException(
                $"The array has {rows} rows and {columns} columns, and a signal is read down a column. Transpose it, or confirm with --column."),
            _ => throw new InvalidDataException($"A spectrum needs a 1-D or 2-D array, but the file has {file.Description}."),
        };
        string kind = isRecording ? "channel" : "column";
        if (!int.TryParse(choice ?? "1", out int number) || number < 1 || number > series)
        {
            throw new InvalidDataException($"There is no {kind} '{choice}'. The file has {series}, numbered from 1.");
        }

        (int first, int step) = isRecording ? ((number - 1) * count, 1) : (number - 1, series);
        double[] numbers = new double[count * file.Parts];
        for (int index = 0; index < count; index++)
        {
            Array.Copy(file.Numbers, (first + (index * step)) * file.Parts, numbers, index * file.Parts, file.Parts);
        }

        return new Series(file with { Shape = [count], Numbers = numbers }, $"{kind} {number} of {series}", rate ?? file.Rate);
    }

    /// <summary>Says what was read, and where it was worked on.</summary>
    public void Report(Terminal terminal, Device? device)
    {
        terminal.Say($"{Source}: {Signal.Count} samples{(Rate is null ? "" : $" at {Rate} Hz")}, on {device}");
        if (Rate is null)
        {
            terminal.Say("The file has no rate, so frequencies are in cycles per sample. --rate gives one.");
        }
    }
}
