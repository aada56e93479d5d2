using System.Numerics;
using System.Text.Json.Nodes;
using WarpFft.Tool.Cli;

namespace WarpFft.Tool.Commands;

internal sealed class DoctorCommand : ToolCommand
{
    private const int Length = 1200;
    private const int Bin = 37;
    private const double Tolerance = 1e-12;

    public DoctorCommand(Terminal terminal)
        : base("doctor", "Say what was loaded and what is missing, and test each device.", "") => SetAction(parsed => Run(terminal.Results, parsed.GetValue(Json)));

    private static int Run(TextWriter results, bool isJson)
    {
        string report = Diagnostics.Report();
        TextWriter text = isJson ? TextWriter.Null : results;
        text.WriteLine(report);
        (int exit, JsonArray tests) = (Application.Done, []);
        foreach (Device device in Device.Gpus.Prepend(Device.Cpu))
        {
            string? failure = Test(device);
            text.WriteLine($"Self-test on {device}: {(failure is null ? "passed" : $"FAILED. {failure}")}");
            tests.Add(new JsonObject { ["device"] = device.ToString(), ["passed"] = failure is null, ["failure"] = failure });
            exit = failure is null ? exit : Application.Failed;
        }

        if (isJson)
        {
            results.WriteLine(new JsonObject { ["report"] = report, ["tests"] = tests }.ToJsonString());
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
