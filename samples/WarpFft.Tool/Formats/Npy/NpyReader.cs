using WarpFft.Tool.Data;

namespace WarpFft.Tool.Formats.Npy;

/// <summary>Reads NumPy's .npy format: any plain numeric type, in either byte order and either axis order.</summary>
internal static class NpyReader
{
    public static SignalArray Read(Stream stream)
    {
        stream.Position = 0;
        NpyHeader header = NpyHeader.Read(stream, stream.Length);
        if (!header.IsFortranOrder || header.Shape.Length <= 2)
        {
            return StoredArray.Open(stream, header.Format, header.Shape, header.IsComplex, header.IsFortranOrder);
        }

        long[] storedShape = [.. header.Shape.Reverse()];
        var stored = StoredArray.Open(stream, header.Format, storedShape, header.IsComplex, isColumnMajor: false);
        double numbers = NumericArray.CheckCount((double)stored.Rows * stored.Length) * (double)stored.NumbersPerValue;
        MemoryLimit.Require(
            2 * numbers * sizeof(double), "Reordering an array in Fortran order", "Save it in C order.");
        return SignalArray.From(ReverseAxes(stored.ToArray()));
    }

    private static NumericArray ReverseAxes(NumericArray array)
    {
        int[] shape = [.. array.Shape.Reverse()];
        int[] longAxes = Array.FindAll(shape, length => length > 1);
        int width = array.NumbersPerValue;
        double[] numbers = new double[array.Numbers.Length];
        for (int source = 0; source < array.Count; source++)
        {
            int remaining = source;
            int destination = 0;
            foreach (int length in longAxes)
            {
                destination = (destination * length) + (remaining % length);
                remaining /= length;
            }

            Array.Copy(array.Numbers, source * width, numbers, destination * width, width);
        }

        return array with { Shape = shape, Numbers = numbers };
    }
}
