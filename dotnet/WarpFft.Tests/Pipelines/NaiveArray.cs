namespace WarpFft.Tests.Pipelines;

/// <summary>
/// A node with its values for each item, which are computed from their definitions in double precision.
/// </summary>
/// <param name="Node">The node that a pipeline computes.</param>
/// <param name="Items">The row-major values of each item.</param>
/// <param name="Error">A bound on the error of the pipeline's values. With 0, all are small integers.</param>
internal sealed record NaiveArray(ArrayNode Node, Complex[][] Items, double Error)
{
    public int[] Dimensions { get; } = [.. Node.Dimensions.Select(count => (int)count)];

    public int Rank => Dimensions.Length;

    public Elements Elements => Elements.OfNode(Node);

    public double Largest => Items.Max(item => item.Max(value => value.Magnitude));

    /// <summary>Evaluates a node from the definition of each element, given its item and its coordinates.</summary>
    /// <param name="node">The node.</param>
    /// <param name="items">The number of items.</param>
    /// <param name="inheritedError">How far the operands' errors can move a result.</param>
    /// <param name="roundedSize">The size of what the operation rounds, or 0 if it is exact on small integers.</param>
    /// <param name="element">The definition.</param>
    public static NaiveArray Define(
        ArrayNode node, int items, double inheritedError, double roundedSize, Func<int, int[], Complex> element)
    {
        int[][] coordinates = [.. Coordinates([.. node.Dimensions.Select(count => (int)count)])];
        Complex[][] values =
            [.. Enumerable.Range(0, items).Select(item => coordinates.Select(at => element(item, at)).ToArray())];
        var result = new NaiveArray(node, values, 0);
        double epsilon = result.Elements.IsSingle ? 5e-7 : 1e-15;
        bool isExact = inheritedError == 0 && roundedSize == 0;
        return result with { Error = isExact ? 0 : inheritedError + (epsilon * Math.Max(roundedSize, result.Largest)) };
    }

    /// <summary>Every list of coordinates within the dimensions, in row-major order.</summary>
    public static IEnumerable<int[]> Coordinates(int[] dimensions) => dimensions.Aggregate(
        (IEnumerable<int[]>)[[]],
        (outer, count) => outer.SelectMany(at => Enumerable.Range(0, count).Select(index => (int[])[.. at, index])));

    /// <summary>A copy of the coordinates with another index along one axis.</summary>
    public static int[] With(int[] at, int axis, int index) => [.. at[..axis], index, .. at[(axis + 1)..]];

    /// <summary>The element at the coordinates, which are broadcast from the end.</summary>
    public Complex At(int item, int[] at) => Items[item][Enumerable.Range(0, Rank).Aggregate(
        0, (index, axis) => (index * Dimensions[axis]) + (Dimensions[axis] == 1 ? 0 : at[at.Length - Rank + axis]))];

    /// <summary>The elements along one axis, through the given coordinates.</summary>
    public Complex[] Line(int item, int[] at, int axis) =>
        [.. Enumerable.Range(0, Dimensions[axis]).Select(index => At(item, With(at, axis, index)))];
}
