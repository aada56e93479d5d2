namespace WarpFft;

/// <summary>The options of a linear solve.</summary>
public sealed class LinearOptions : ExecutionOptions
{
}
