namespace WarpFft.Benchmarks;

/// <summary>
/// An LU factorisation and one solve, by cuBLAS's batched functions or, for a single system, by cuSOLVER. Both work in
/// place on column-major matrices. They are given our row-major data unchanged, which is their fastest case, so they
/// solve the transposed system.
/// </summary>
internal sealed unsafe class NvidiaSolver<T>
    where T : unmanaged
{
    private readonly Cuda _cuda;
    private readonly (IntPtr Original, IntPtr Copy, nint Bytes) _matrices;
    private readonly (IntPtr Original, IntPtr Copy, nint Bytes) _rightHandSides;

    public NvidiaSolver(Cuda cuda, ReadOnlySpan<T> matrices, ReadOnlySpan<T> rightHandSides, int order)
    {
        int count = rightHandSides.Length / order;
        char type = sizeof(T) == 4 ? 'S' : 'D';
        (IntPtr, IntPtr, nint) UploadTwice(ReadOnlySpan<T> values) =>
            (cuda.Upload(values), cuda.Upload(values), (nint)values.Length * sizeof(T));
        _cuda = cuda;
        _matrices = UploadTwice(matrices);
        _rightHandSides = UploadTwice(rightHandSides);
        Name = count > 1 ? "cuBLAS" : "cuSOLVER";
        IntPtr a = _matrices.Copy;
        IntPtr b = _rightHandSides.Copy;
        IntPtr pivots = cuda.Allocate(4L * rightHandSides.Length);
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

        IntPtr Addresses(IntPtr first, int stride) =>
            cuda.Upload<IntPtr>(
                [.. Enumerable.Range(0, count).Select(index => first + ((nint)index * stride * sizeof(T)))]);
        IntPtr matrixPointers = Addresses(a, order * order);
        IntPtr rightHandSidePointers = Addresses(b, order);
        Run = () =>
        {
            int status;
            Cuda.Call(
                library, $"cublas{type}getrfBatched", handle, order, matrixPointers, order, pivots, statuses, count);
            Cuda.Call(
                library,
                $"cublas{type}getrsBatched",
                handle,
                0,
                order,
                1,
                matrixPointers,
                order,
                pivots,
                rightHandSidePointers,
                order,
                (nint)(&status),
                count);
        };
    }

    public string Name { get; }

    public Action Run { get; }

    /// <summary>Restores the inputs, which the last run overwrote, and then times the work alone.</summary>
    public double Time(Action work)
    {
        _cuda.Call("cuMemcpyDtoD_v2", _matrices.Copy, _matrices.Original, _matrices.Bytes);
        _cuda.Call("cuMemcpyDtoD_v2", _rightHandSides.Copy, _rightHandSides.Original, _rightHandSides.Bytes);
        return _cuda.Time(work);
    }

    public void Download(Span<T> solutions) => _cuda.Download(_rightHandSides.Copy, solutions);
}
