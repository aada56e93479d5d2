using WarpFft;
using WarpFft.OwnKernel;

try
{
    KernelCode code = args is [string ptx]
        ? KernelCode.FromFile(ptx)
        : Sample.Compile(Path.Combine(AppContext.BaseDirectory, "kernels"));
    Console.WriteLine($"Kernels: {string.Join(", ", code.KernelNames)}");
    bool isRight = Sample.Run(code, Device.Gpu(0));
    Console.WriteLine(isRight ? "Both results are right." : "A result is WRONG.");
    return isRight ? 0 : 1;
}
catch (WarpFftException failure)
{
    Console.Error.WriteLine(failure.Message);
    return 1;
}
