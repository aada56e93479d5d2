using System.Globalization;
using System.Runtime.InteropServices;
using WarpFft.Tool.Data;

namespace WarpFft.Tool.Formats.Tables;

/// <summary>A column of numbers or, with no style, of time stamps in seconds. A cell that holds neither is NaN.</summary>
internal sealed class Column(int index, ColumnLabel label, NumberStyle? style)
{
    private readonly List<double> _values = [];
    private DateTime? _start;

    /// <summary>Counted from 0.</summary>
    public int Index => index;

    public ColumnLabel Label => label;

    public bool IsStamped => style is null;

    public Span<double> Values => CollectionsMarshal.AsSpan(_values);

    /// <summary>The first cell that has text in place of a value.</summary>
    public (int Row, string Text)? Fault { get; private set; }

    /// <summary>Only forms that no country reads otherwise: 2026-01-31, 12:00:00.5, or both.</summary>
    public static bool IsStamp(string cell) => ParseStamp(cell) is not null;

    public void Add(string cell)
    {
        double value = style?.Parse(cell) ?? (ParseStamp(cell) is DateTime time ? (time - (_start ??= time)).TotalSeconds : double.NaN);
        if (double.IsNaN(value) && cell.Length > 0)
        {
            Fault ??= (_values.Count, cell);
        }

        _values.Add(value);
    }

    public override string ToString() => label.ToString().Length > 0 ? $"column {index + 1} '{UserText.Abbreviate(label.ToString())}'" : $"column {index + 1}";

    private static DateTime? ParseStamp(string cell) => cell is [_, _, _, _, '-' or '/', _, _, '-' or '/', _, _, ..] or [_, _, ':', _, _, ':', ..] or [_, ':', _, _, ':', ..]
        && DateTime.TryParse(cell, CultureInfo.InvariantCulture, DateTimeStyles.AdjustToUniversal | DateTimeStyles.NoCurrentDateDefault, out DateTime time) ? time : null;
}
