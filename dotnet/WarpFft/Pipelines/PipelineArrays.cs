using System.Buffers;
using WarpFft.Interop;

namespace WarpFft;

/// <summary>
/// The arrays of a <see cref="Pipeline"/>'s run: its inputs, and then its outputs. Keep one list for a loop. Running it
/// allocates nothing, and nor does clearing it and adding arrays of the same kinds again. Any number of threads may run
/// with a list while none changes it.
/// </summary>
/// <example>
/// <code>
/// var arrays = new PipelineArrays().Add(samples).Add(levels).Add(peaks);
/// pipeline.Run(arrays);
/// </code>
/// </example>
public sealed unsafe class PipelineArrays
{
    private const string Parameter = "arrays";

    /// <summary>The arrays. Those from <see cref="Count"/> on are empty, and are kept for reuse.</summary>
    private readonly List<Entry> _entries = [];

    /// <summary>The number of arrays.</summary>
    public int Count { get; private set; }

    /// <summary>Adds an input or an output in host memory.</summary>
    /// <typeparam name="T">The type of the elements.</typeparam>
    /// <param name="array">The memory, which is not copied.</param>
    /// <returns>This list.</returns>
    public PipelineArrays Add<T>(T[] array)
        where T : unmanaged => Add(Require.NotNull(array, nameof(array)).AsMemory());

    /// <inheritdoc cref="Add{T}(T[])"/>
    public PipelineArrays Add<T>(Memory<T> array)
        where T : unmanaged => AddHost<T>(array, isWritable: true);

    /// <summary>Adds an input in host memory.</summary>
    /// <inheritdoc cref="Add{T}(T[])"/>
    public PipelineArrays Add<T>(ReadOnlyMemory<T> array)
        where T : unmanaged => AddHost(array, isWritable: false);

    /// <summary>Adds an input or an output on a device.</summary>
    /// <inheritdoc cref="Add{T}(T[])"/>
    public PipelineArrays Add<T>(DeviceBuffer<T> array)
        where T : unmanaged
    {
        NativeHandle buffer = Require.Buffer(array, nameof(array));
        Next<T>().Buffer = buffer;
        return this;
    }

    /// <summary>Removes every array.</summary>
    public void Clear()
    {
        _entries.ForEach(static entry => entry.Clear());
        Count = 0;
    }

    /// <summary>Checks that the arrays are of one kind, and have the types of a pipeline's nodes.</summary>
    internal void Check(ArrayNode[] inputs, ArrayNode[] outputs)
    {
        if (Count != inputs.Length + outputs.Length)
        {
            throw Refusal($"The pipeline takes {inputs.Length} + {outputs.Length} arrays, but was given {Count}.");
        }

        for (int index = 0; index < Count; index++)
        {
            Entry entry = _entries[index];
            bool isOutput = index >= inputs.Length;
            ArrayNode node = isOutput ? outputs[index - inputs.Length] : inputs[index];
            string? fault = entry.ElementType != node.ElementType ? $"has elements of {entry.ElementType.Name}"
                : isOutput && entry.IsReadOnly ? "is read-only"
                : (entry.Buffer is null) != (_entries[0].Buffer is null) ? "mixes host memory and device buffers"
                : null;
            if (fault is not null)
            {
                throw Refusal($"Array number {index + 1} is for a node of {node}, but {fault}.");
            }
        }
    }

    /// <summary>Copies a list of host arrays, so that later changes to it do not affect an async call.</summary>
    internal PipelineArrays CopyHostArrays(out Func<MemoryHandle>[] pins)
    {
        if (_entries[0].Buffer is not null)
        {
            throw Refusal("An async run takes host memory. Run queues the work on buffers, and returns at once.");
        }

        var copy = new PipelineArrays { Count = Count };
        copy._entries.AddRange(_entries.Take(Count).Select(entry => entry.Copy()));
        pins = [.. copy._entries.Select(entry => new Func<MemoryHandle>(entry.Pin))];
        return copy;
    }

    /// <summary>Runs a plan on arrays that have passed <see cref="Check"/>.</summary>
    internal void Run(NativePlan plan, PlanCall call, DeviceStream? stream)
    {
        if (_entries[0].Buffer is not null)
        {
            IntPtr* buffers = stackalloc IntPtr[Count];
            BorrowAndRun(plan, ref call, stream, buffers, index: 0);
            return;
        }

        if (stream is not null)
        {
            throw new ArgumentException("A stream needs device buffers, but the arrays are not.", nameof(stream));
        }

        HostArray* arrays = stackalloc HostArray[Count];
        PinAndRun(plan, ref call, arrays, index: 0);
    }

    private static ArgumentException Refusal(string message, string parameter = Parameter) => new(message, parameter);

    /// <summary>Each level of the recursion keeps one array pinned, which needs no list on the heap.</summary>
    private void PinAndRun(NativePlan plan, ref PlanCall call, HostArray* arrays, int index)
    {
        if (index == Count)
        {
            plan.Run(ref call, arrays, Count, Parameter);
            return;
        }

        using MemoryHandle pin = _entries[index].Pin();
        arrays[index] = Spans.AsNative(pin.Pointer, _entries[index].Length);
        PinAndRun(plan, ref call, arrays, index + 1);
    }

    /// <summary>Each level of the recursion keeps one buffer alive, which needs no list on the heap.</summary>
    private void BorrowAndRun(NativePlan plan, ref PlanCall call, DeviceStream? stream, IntPtr* buffers, int index)
    {
        if (index == Count)
        {
            plan.Run(ref call, stream, buffers, Count, Parameter);
            return;
        }

        using NativeHandle.Lease lease = NativeHandle.Borrow(_entries[index].Buffer);
        buffers[index] = lease.Value;
        BorrowAndRun(plan, ref call, stream, buffers, index + 1);
    }

    private PipelineArrays AddHost<T>(ReadOnlyMemory<T> memory, bool isWritable)
    {
        Entry<T> entry = Next<T>();
        entry.Memory = memory;
        entry.IsReadOnly = !isWritable;
        return this;
    }

    /// <summary>Adds an empty entry, and returns it.</summary>
    private Entry<T> Next<T>()
    {
        if (Count == _entries.Count || _entries[Count] is not Entry<T>)
        {
            _entries.RemoveRange(Count, _entries.Count - Count);
            _entries.Add(new Entry<T>());
        }

        return (Entry<T>)_entries[Count++];
    }

    /// <summary>A device buffer or, if that is null, some host memory.</summary>
    private abstract class Entry
    {
        public NativeHandle? Buffer { get; set; }

        public bool IsReadOnly { get; set; }

        public abstract Type ElementType { get; }

        public abstract int Length { get; }

        public abstract MemoryHandle Pin();

        public abstract void Clear();

        public Entry Copy() => (Entry)MemberwiseClone();
    }

    private sealed class Entry<T> : Entry
    {
        public ReadOnlyMemory<T> Memory { get; set; }

        public override Type ElementType => typeof(T);

        public override int Length => Memory.Length;

        public override MemoryHandle Pin() => Memory.Pin();

        public override void Clear()
        {
            Buffer = null;
            Memory = default;
            IsReadOnly = false;
        }
    }
}
