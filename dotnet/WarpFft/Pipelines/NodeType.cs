using System.Numerics;
using WarpFft.Interop;

namespace WarpFft;

/// <summary>The groups of element types that an operation can accept.</summary>
[Flags]
internal enum TypeGroups
{
    Bool = 1,

    /// <summary>The types that only store data: 8-bit and 16-bit integers, and <c>Half</c>.</summary>
    Narrow = 2,
    Int = 4,
    Real = 8,
    Complex = 16,

    Floating = Real | Complex,
    Arithmetic = Int | Floating,
    Ordered = Narrow | Int | Real,
    Any = Bool | Narrow | Arithmetic,
}

/// <summary>The type of a node's elements.</summary>
internal sealed class NodeType
{
    public static readonly NodeType Bool = new(typeof(bool), "bool", NativeElement.Bool, TypeGroups.Bool);
    public static readonly NodeType Int = new(typeof(int), "int", NativeElement.Int, TypeGroups.Int);
    public static readonly NodeType Float = new(typeof(float), "float", NativeElement.Float, TypeGroups.Real);
    public static readonly NodeType Double = new(typeof(double), "double", NativeElement.Double, TypeGroups.Real);

    public static readonly NodeType ComplexF =
        new(typeof(ComplexF), nameof(ComplexF), NativeElement.ComplexF, TypeGroups.Complex);

    public static readonly NodeType Complex =
        new(typeof(Complex), nameof(Complex), NativeElement.Complex, TypeGroups.Complex);

    private static readonly NodeType[] s_known =
    [
        Bool,
        new(typeof(byte), "byte", NativeElement.Byte, TypeGroups.Narrow),
        new(typeof(sbyte), "sbyte", NativeElement.SByte, TypeGroups.Narrow),
        new(typeof(short), "short", NativeElement.Short, TypeGroups.Narrow),
        new(typeof(ushort), "ushort", NativeElement.UShort, TypeGroups.Narrow),
        Int,
        Float,
        Double,
        ComplexF,
        Complex,
    ];

    private readonly string _name;

    private NodeType(Type type, string name, NativeElement native, TypeGroups group)
    {
        Type = type;
        _name = name;
        Native = native;
        Group = group;
    }

    public Type Type { get; }

    public NativeElement Native { get; }

    public TypeGroups Group { get; }

    /// <summary>The real type of a complex one. Any other type is itself.</summary>
    public NodeType RealPart => this == ComplexF ? Float : this == Complex ? Double : this;

    /// <summary>The complex type of a real one. Any other type is itself.</summary>
    public NodeType AsComplex => this == Float ? ComplexF : this == Double ? Complex : this;

    /// <summary>The node type for <typeparamref name="T"/>. An error blames <paramref name="parameter"/>.</summary>
    public static NodeType Of<T>(string parameter)
    {
        // .NET Standard has no Half, although the runtime may.
        if (typeof(T).FullName == "System.Half")
        {
            return new NodeType(typeof(T), "Half", NativeElement.Half, TypeGroups.Narrow);
        }

        return Array.Find(s_known, known => known.Type == typeof(T)) ?? throw new ArgumentException(
            $"A node's elements must be {Describe(TypeGroups.Any)}, but are {typeof(T).Name}.", parameter);
    }

    /// <summary>Lists the types of some groups, such as "float or double".</summary>
    public static string Describe(TypeGroups groups)
    {
        List<string> names = [.. s_known.Where(known => known.IsIn(groups)).Select(known => known._name)];
        if (groups.HasFlag(TypeGroups.Narrow))
        {
            names.Insert(names.IndexOf(Int._name) + 1, "Half");
        }

        string last = names[names.Count - 1];
        return names.Count == 1 ? last : $"{string.Join(", ", names.Take(names.Count - 1))} or {last}";
    }

    public bool IsIn(TypeGroups groups) => (Group & groups) != 0;

    /// <summary>Whether the type can stand for a number. A floating-point type may round it.</summary>
    public bool CanHold(Complex number) => Native switch
    {
        NativeElement.ComplexF or NativeElement.Complex => true,
        NativeElement.Half or NativeElement.Float or NativeElement.Double => number.Imaginary == 0,
        NativeElement.Byte => IsWhole(number, byte.MinValue, byte.MaxValue),
        NativeElement.SByte => IsWhole(number, sbyte.MinValue, sbyte.MaxValue),
        NativeElement.Short => IsWhole(number, short.MinValue, short.MaxValue),
        NativeElement.UShort => IsWhole(number, ushort.MinValue, ushort.MaxValue),
        NativeElement.Int => IsWhole(number, int.MinValue, int.MaxValue),
        _ => false,
    };

    public override string ToString() => _name;

    private static bool IsWhole(Complex number, int min, int max) =>
        number.Imaginary == 0 && number.Real >= min && number.Real <= max && number.Real == Math.Floor(number.Real);
}
