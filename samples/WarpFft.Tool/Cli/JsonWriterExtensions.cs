using System.Text.Json;

namespace WarpFft.Tool.Cli;

/// <summary>Writes the kinds of property that several reports have.</summary>
internal static class JsonWriterExtensions
{
    /// <summary>Writes a number, or null if it is absent or not finite.</summary>
    public static void WriteNumberOrNull(this Utf8JsonWriter json, string name, double? value)
    {
        json.WritePropertyName(name);
        json.WriteNumberOrNullValue(value ?? double.NaN);
    }

    /// <summary>Writes a value that is a number, or null if it is not finite.</summary>
    public static void WriteNumberOrNullValue(this Utf8JsonWriter json, double value)
    {
        if (double.IsFinite(value))
        {
            json.WriteNumberValue(value);
        }
        else
        {
            json.WriteNullValue();
        }
    }

    /// <summary>Writes an array with one value for each item.</summary>
    public static void WriteArray<T>(this Utf8JsonWriter json, string name, IEnumerable<T> items, Action<T> writeValue)
    {
        json.WriteStartArray(name);
        foreach (T item in items)
        {
            writeValue(item);
        }

        json.WriteEndArray();
    }

    /// <summary>Writes an array with one object for each item.</summary>
    public static void WriteObjects<T>(
        this Utf8JsonWriter json, string name, IEnumerable<T> items, Action<T> writeProperties) =>
        json.WriteArray(name, items, item =>
        {
            json.WriteStartObject();
            writeProperties(item);
            json.WriteEndObject();
        });
}
