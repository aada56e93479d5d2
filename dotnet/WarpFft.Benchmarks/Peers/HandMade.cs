namespace WarpFft.Benchmarks;

/// <summary>
/// The usual hand-made DLL: cuMemcpy, cuFFT, cuMemcpy, with the plan and the device memory made beforehand.
/// </summary>
internal static unsafe class HandMade
{
    public static Contestant Plan(HostJob job)
    {
        Problem problem = job.Problem.IsInverse
            ? throw new ArgumentException("An array problem is c2c or r2c.")
            : job.Problem;
        var cuda = new Cuda();
        job.OnDispose(cuda.Dispose);
        Action<IntPtr, IntPtr, int> transform =
            cuda.Plan(problem.IsReal, problem.IsDouble, problem.Dimensions, problem.Batch);
        IntPtr input = cuda.Allocate(job.InputBytes);
        IntPtr output = cuda.Allocate(job.OutputBytes);
        void Run()
        {
            cuda.Call("cuMemcpyHtoD_v2", input, (nint)job.Input, job.InputBytes);
            transform(input, output, Cuda.Forward);
            cuda.Call("cuMemcpyDtoH_v2", (nint)job.Output, output, job.OutputBytes);
        }

        return new Contestant("cuFFT", Run, job.Result);
    }
}
