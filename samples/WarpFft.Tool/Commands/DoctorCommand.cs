using System.CommandLine;
using System.Numerics;

namespace WarpFft.Tool.Commands;

internal sealed class DoctorCommand : Command
{
    private const int Length = 1200;
    private const int Bin = 37;
    private const double Tolerance = 1e-12;

    public DoctorCommand(Terminal terminal)
        : base("doctor", "Say what was loaded and what is missing, and test each device.") => SetAction(_ => Run(terminal.Results));

    private static int Run(TextWriter results)
    {
        results.WriteLine(Diagnostics.Report());
        int exit = Cli.Done;
        foreach (Device device in Device.Gpus.Prepend(Device.Cpu))
        {
            string? failure = Test(device);
            results.WriteLine($"Self-test on {device}: {(failure is null ? "passed" : $"FAILED. {failure}")}");
            exit = failure is null ? exit : Cli.Failed;
        }

        return exit;
    }

    /// <summary>A sine on a bin has -i N/2 there and nothing elsewhere, and comes back from the inverse.</summary>
    private static string? Test(Device device)
    {
        try
        {
            var options = new FftOptions { Device = device };
            double[] sine = [.. Enumerable.Range(0, Length).Select(n => double.SinPi(2.0 * (Bin * n % Length) / Length))];
            Complex[] bins = Fft.ForwardReal(sine, options);
            double[] back = Fft.InverseReal(bins, Length, options);
            bins[Bin] += new Complex(0, Length / 2);
            double error = bins.Sum(bin => bin.Magnitude / Length) + sine.Zip(back, (a, b) => Math.Abs(a - b) / Length).Sum();
            return error < Tolerance ? null : $"The result is off by {error:G3}.";
        }
        catch (WarpFftException failure)
        {
            return failure.Message;
        }
    }
}
