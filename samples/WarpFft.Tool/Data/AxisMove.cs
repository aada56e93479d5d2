namespace WarpFft.Tool.Data;

/// <summary>A move of some adjacent axes to the end of an array, where plans work on them.</summary>
/// <param name="Axis">The last of the moved axes, as it was numbered before the move.</param>
/// <param name="AxesBefore">The number of axes that came before the moved ones.</param>
/// <param name="AxesAfter">The number of axes that came after the moved ones.</param>
internal sealed record AxisMove(int Axis, int AxesBefore, int AxesAfter)
{
    /// <summary>A view of the array with the axes moved to the end.</summary>
    public SignalArray Apply(SignalArray array) => array.RotateAxes(AxesBefore, Axis + 1) with { AxisMove = this };

    /// <summary>A view of a result, with the axes that replaced the moved ones put where those were.</summary>
    public SignalArray Undo(SignalArray result) =>
        result.RotateAxes(AxesBefore, AxesBefore + AxesAfter) with { AxisMove = null };

    /// <summary>The shape that <see cref="Undo(SignalArray)"/> gives.</summary>
    public long[] Undo(long[] shape) => ArrayViews.RotateShape(shape, AxesBefore, AxesBefore + AxesAfter);
}
