using System.Runtime.CompilerServices;
using WarpFft.Interop;

namespace WarpFft;

/// <summary>
/// An IIR filter, as a cascade of second-order sections. Its coefficients, its state and its arithmetic are in double
/// precision for every type of sample. A <see cref="short"/> is divided by 32,768. The object never changes,
/// so any number of threads may use it at once.
/// </summary>
/// <remarks>A sample that is NaN or infinite spoils all that follows it in its channel.</remarks>
public sealed unsafe class IirFilter
{
    /// <summary>The number of coefficients in a section.</summary>
    internal const int SectionLength = 6;

    private readonly double[] _coefficients;

    /// <summary>Creates a filter from sections that were designed elsewhere.</summary>
    /// <param name="sections">A row of b0, b1, b2, a0, a1 and a2 for each section, as in SciPy's <c>sos</c>.</param>
    /// <exception cref="ArgumentException">
    /// The array is null or empty, a row does not have six finite values, or an a0 is 0.
    /// </exception>
    public IirFilter(double[,] sections)
    {
        int count = Require.NotNull(sections, nameof(sections)).GetLength(0);
        Require.InRange(count, 1, int.MaxValue, nameof(sections), "number of sections");
        Require.Length(sections.GetLength(1), SectionLength, nameof(sections), "row of a section");
        NativeLoader.EnsureLoaded();
        _coefficients = [.. sections.Cast<double>()];
        fixed (double* start = _coefficients)
        {
            NativeMethods.warpfft_sections_normalise((IntPtr)start, (ulong)count).Check();
        }
    }

    internal IirFilter(double[] coefficients) => _coefficients = coefficients;

    internal int SectionCount => _coefficients.Length / SectionLength;

    /// <summary>Copies the coefficients.</summary>
    /// <returns>A row of b0, b1, b2, a0, a1 and a2 for each section. Every a0 is 1.</returns>
    public double[,] GetSections()
    {
        double[,] sections = new double[SectionCount, SectionLength];
        Buffer.BlockCopy(_coefficients, 0, sections, 0, _coefficients.Length * sizeof(double));
        return sections;
    }

    /// <summary>Filters each channel from a state of zeros, as SciPy's <c>sosfilt</c>.</summary>
    /// <param name="signal">The samples of every channel.</param>
    /// <param name="options">The channels and their layout, or null for one channel.</param>
    /// <returns>The filtered samples, in the signal's layout.</returns>
    /// <exception cref="ArgumentException">The signal does not divide into the channels.</exception>
    public double[] Apply(ReadOnlySpan<double> signal, IirOptions? options = null) =>
        ToNewArray<double, double>(signal, options, isZeroPhase: false);

    /// <inheritdoc cref="Apply(ReadOnlySpan{double}, IirOptions)"/>
    public float[] Apply(ReadOnlySpan<float> signal, IirOptions? options = null) =>
        ToNewArray<float, float>(signal, options, isZeroPhase: false);

    /// <inheritdoc cref="Apply(ReadOnlySpan{double}, IirOptions)"/>
    [OverloadResolutionPriority(-1)]
    public float[] Apply(ReadOnlySpan<short> signal, IirOptions? options = null) =>
        ToNewArray<short, float>(signal, options, isZeroPhase: false);

    /// <summary>
    /// Filters each channel forwards and then backwards, as SciPy's <c>sosfiltfilt</c>. The result has no delay, and
    /// the filter's gain is squared. Each end is first extended by 3 (n + 1) samples, where n is the filter's order.
    /// </summary>
    /// <param name="signal">The samples of every channel.</param>
    /// <param name="options">The channels and their layout, or null for one channel.</param>
    /// <returns>The filtered samples, in the signal's layout.</returns>
    /// <exception cref="ArgumentException">
    /// The signal does not divide into the channels, a channel is no longer than that extension, or the filter is
    /// unstable.
    /// </exception>
    public double[] ApplyZeroPhase(ReadOnlySpan<double> signal, IirOptions? options = null) =>
        ToNewArray<double, double>(signal, options, isZeroPhase: true);

    /// <inheritdoc cref="ApplyZeroPhase(ReadOnlySpan{double}, IirOptions)"/>
    public float[] ApplyZeroPhase(ReadOnlySpan<float> signal, IirOptions? options = null) =>
        ToNewArray<float, float>(signal, options, isZeroPhase: true);

    /// <inheritdoc cref="ApplyZeroPhase(ReadOnlySpan{double}, IirOptions)"/>
    [OverloadResolutionPriority(-1)]
    public float[] ApplyZeroPhase(ReadOnlySpan<short> signal, IirOptions? options = null) =>
        ToNewArray<short, float>(signal, options, isZeroPhase: true);

    /// <summary>Creates a stream that filters a signal block by block, into the caller's memory.</summary>
    /// <param name="options">The channels and their layout, or null for one channel.</param>
    /// <returns>A stream whose state is zeros.</returns>
    public StreamingIir CreateStream(IirOptions? options = null) => new(this, Describe(options));

    /// <summary>Returns the states of a call's channels, which are zeros.</summary>
    internal double[] CreateStates(in IirCall call) =>
        new double[Require.ResultLength(2L * SectionCount, (int)call.channels, "options")];

    /// <summary>Runs a call on arrays of the same length. Without states, it filters with zero phase.</summary>
    internal void Run<TInput, TOutput>(
        IirCall call, ReadOnlySpan<TInput> input, Span<TOutput> destination, double[]? states, string parameter)
        where TInput : unmanaged
        where TOutput : unmanaged
    {
        call.length = (ulong)Require.ChannelLength(input.Length, (int)call.channels, parameter);
        call.sample_type = typeof(TInput) == typeof(short) ? NativeSampleType.Int16
            : typeof(TInput) == typeof(float) ? NativeSampleType.Single
            : NativeSampleType.Double;
        fixed (double* sections = _coefficients, statesStart = states)
        fixed (void* inputStart = &input.Start(), destinationStart = destination)
        {
            call.sections = (IntPtr)sections;
            call.states = (IntPtr)statesStart;
            call.input = (IntPtr)inputStart;
            call.output = (IntPtr)destinationStart;
            NativeMethods.warpfft_iir_run(ref call).Check();
        }
    }

    /// <summary>Fills the fields of a call that do not depend on its arrays.</summary>
    private IirCall Describe(IirOptions? options) => new()
    {
        section_count = (ulong)SectionCount,
        channels = (ulong)(options?.Channels ?? 1),
        max_threads = (ulong)(options?.MaxThreads ?? 0),
        channel_order = ChannelOrder.Of(options?.IsInterleaved == true),
    };

    private TOutput[] ToNewArray<TInput, TOutput>(ReadOnlySpan<TInput> signal, IirOptions? options, bool isZeroPhase)
        where TInput : unmanaged
        where TOutput : unmanaged
    {
        IirCall call = Describe(options);
        Require.ChannelLength(signal.Length, (int)call.channels, nameof(signal));
        var result = new TOutput[signal.Length];
        Run<TInput, TOutput>(call, signal, result, isZeroPhase ? null : CreateStates(call), nameof(signal));
        return result;
    }
}
