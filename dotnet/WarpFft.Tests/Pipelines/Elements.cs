namespace WarpFft.Tests.Pipelines;

/// <summary>An element type that is chosen at run time. Tests hold all values as complex numbers.</summary>
internal abstract class Elements
{
    public static readonly Elements Bool = new Of<bool>("bool", z => z.Real != 0, flag => flag ? 1 : 0);
    public static readonly Elements Byte = new Of<byte>("uint8", z => (byte)z.Real, x => x);
    public static readonly Elements Short = new Of<short>("int16", z => (short)z.Real, x => x);
    public static readonly Elements Int = new Of<int>("int32", z => (int)z.Real, x => x);
    public static readonly Elements Float = new Of<float>("float32", z => (float)z.Real, x => x);
    public static readonly Elements Double = new Of<double>("float64", z => z.Real, x => x);
    public static readonly Elements ComplexF = new Of<ComplexF>("complex64", z => (ComplexF)z, z => z);
    public static readonly Elements Complex = new Of<Complex>("complex128", z => z, z => z);

    private static readonly Elements[] s_all =
    [
        Bool, Byte, Short, Int, Float, Double, ComplexF, Complex,
        new Of<sbyte>("int8", z => (sbyte)z.Real, x => x),
        new Of<ushort>("uint16", z => (ushort)z.Real, x => x),
        new Of<Half>("float16", z => (Half)z.Real, x => (double)x),
    ];

    /// <summary>NumPy's name for the type.</summary>
    public abstract string Name { get; }

    public abstract Type Type { get; }

    public bool IsComplex => this == ComplexF || this == Complex;

    public bool IsSingle => this == Float || this == ComplexF;

    public bool IsFloating => IsSingle || this == Double || this == Complex;

    public static Elements Named(string name) => s_all.Single(elements => elements.Name == name);

    public static Elements OfNode(ArrayNode node) => s_all.Single(elements => elements.Type == node.ElementType);

    public abstract ArrayNode Input(PipelineBuilder builder, FftLayout layout, long[] dimensions);

    public abstract ArrayNode Constant(PipelineBuilder builder, Complex[] values, long[] dimensions);

    public abstract ArrayNode Cast(ArrayNode node);

    /// <summary>The nearest value that the type holds, for a value within its range.</summary>
    public abstract Complex Round(Complex value);

    /// <summary>Converts values to a new array of this type.</summary>
    public abstract Array ToArray(Complex[] values);

    public abstract Complex[] FromArray(Array array);

    public abstract void Add(PipelineArrays arrays, Array array);

    /// <summary>Uploads an array. Returns the buffer, with what adds it to a list and what downloads it.</summary>
    public abstract (IDisposable Buffer, Action<PipelineArrays> Add, Action Download) Upload(
        Device device, Array array);

    private sealed class Of<T>(string name, Func<Complex, T> narrow, Func<T, Complex> widen) : Elements
        where T : unmanaged
    {
        public override string Name => name;

        public override Type Type => typeof(T);

        public override ArrayNode Input(PipelineBuilder builder, FftLayout layout, long[] dimensions) =>
            builder.Input<T>(layout, dimensions);

        public override ArrayNode Constant(PipelineBuilder builder, Complex[] values, long[] dimensions) =>
            builder.Constant((T[])ToArray(values), dimensions);

        public override ArrayNode Cast(ArrayNode node) => node.Cast<T>();

        public override Complex Round(Complex value) => widen(narrow(value));

        public override Array ToArray(Complex[] values) => values.Select(narrow).ToArray();

        public override Complex[] FromArray(Array array) => [.. ((T[])array).Select(widen)];

        public override void Add(PipelineArrays arrays, Array array) => arrays.Add((T[])array);

        public override (IDisposable Buffer, Action<PipelineArrays> Add, Action Download) Upload(
            Device device, Array array)
        {
            DeviceBuffer<T> buffer = device.Allocate<T>(array.Length);
            buffer.CopyFrom((T[])array);
            return (buffer, arrays => arrays.Add(buffer), () => buffer.CopyTo((T[])array));
        }
    }
}
