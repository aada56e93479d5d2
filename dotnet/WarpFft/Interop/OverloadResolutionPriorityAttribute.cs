namespace System.Runtime.CompilerServices;

/// <summary>
/// Lets the compiler prefer other overloads, as it does with the attribute of .NET 9. Without it, a literal such as
/// [1, 2, 3] would be taken for 16-bit samples, and be divided by 32,768.
/// </summary>
[AttributeUsage(AttributeTargets.Method)]
internal sealed class OverloadResolutionPriorityAttribute(int priority) : Attribute
{
    public int Priority => priority;
}
