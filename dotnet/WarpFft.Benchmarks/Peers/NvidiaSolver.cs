namespace WarpFft.Benchmarks;

/// <summary>
/// LU and one solve by cuBLAS's batched calls or, for a single system, by cuSOLVER. They work in place, and read each
/// matrix by columns: their fastest form, in which they solve the transposed system.
/// </summary>
internal sealed unsafe class NvidiaSolver<T>
    where T : unmanaged
{
    private readonly Cuda _cuda;
    private readonly (IntPtr Original, IntPtr Copy, nint Bytes) _matrices;
    private readonly (IntPtr Original, IntPtr Copy, nint Bytes) _sides;

    public NvidiaSolver(Cuda cuda, ReadOnlySpan<T> matrices, ReadOnlySpan<T> sides, int order)
    {
        int count = sides.Length / order;
        char type = sizeof(T) == 4 ? 'S' : 'D';
        (IntPtr, IntPtr, nint) Twice(ReadOnlySpan<T> values) =>
            (cuda.Upload(values), cuda.Upload(values), (nint)values.Length * sizeof(T));
        _cuda = cuda;
        _matrices = Twice(matrices);
        _sides = Twice(sides);
        Name = count > 1 ? "cuBLAS" : "cuSOLVER";
        IntPtr a = _matrices.Copy;
        IntPtr b = _sides.Copy;
        IntPtr pivots = cuda.Allocate(4L * sides.Length);
        IntPtr statuses = cuda.Allocate(4L * count);
        (IntPtr library, IntPtr handle) = count > 1
            ? cuda.Open("cublas", "cublasCreate_v2", "cublasDestroy_v2")
            : cuda.Open("cusolver", "cusolverDnCreate", "cusolverDnDestroy");
        if (count == 1)
        {
            int length;
            Cuda.Call(library, $"cusolverDn{type}getrf_bufferSize", handle, order, order, a, order, (nint)(&length));
            IntPtr workspace = cuda.Allocate((length + 1L) * sizeof(T));
            Run = () =>
            {
                Cuda.Call(
                    library, $"cusolverDn{type}getrf", handle, order, order, a, order, workspace, pivots, statuses);
                Cuda.Call(library, $"cusolverDn{type}getrs", handle, 0, order, 1, a, order, pivots, b, order, statuses);
            };
            return;
        }

        IntPtr Addresses(IntPtr first, int each) =>
            cuda.Upload<IntPtr>(
                [.. Enumerable.Range(0, count).Select(index => first + ((nint)index * each * sizeof(T)))]);
        IntPtr eachMatrix = Addresses(a, order * order);
        IntPtr eachSide = Addresses(b, order);
        Run = () =>
        {
            int status;
            Cuda.Call(library, $"cublas{type}getrfBatched", handle, order, eachMatrix, order, pivots, statuses, count);
            Cuda.Call(
                library,
                $"cublas{type}getrsBatched",
                handle,
                0,
                order,
                1,
                eachMatrix,
                order,
                pivots,
                eachSide,
                order,
                (nint)(&status),
                count);
        };
    }

    public string Name { get; }

    public Action Run { get; }

    /// <summary>The inputs are restored first, off the clock.</summary>
    public double Time(Action work)
    {
        _cuda.Call("cuMemcpyDtoD_v2", _matrices.Copy, _matrices.Original, _matrices.Bytes);
        _cuda.Call("cuMemcpyDtoD_v2", _sides.Copy, _sides.Original, _sides.Bytes);
        return _cuda.Time(work);
    }

    public void Download(Span<T> solutions) => _cuda.Download(_sides.Copy, solutions);
}
