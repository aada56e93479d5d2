using System.Globalization;
using WarpFft.Tests.Signals;
using WarpFft.Tool.Data;

namespace WarpFft.Tests.Tool;

public class SignalCommandTests : ToolTest
{
    public static MatrixTheoryData<Target, string> Precisions => new([Target.Cpu, Target.Gpu], ["double", "single"]);

    [Theory]
    [MemberData(nameof(Precisions))]
    public void TheFilesHoldWhatSciPyGives(Target target, string precision)
    {
        string[] common = ["--device", target.GetDevice().IsGpu ? "gpu" : "cpu", "--precision", precision, "-o", Scratch("result.npy")];
        string Input(int[] shape, bool isComplex, int seed) =>
            Npy(shape, Fingerprint.Noise(shape.Aggregate(isComplex ? 2 : 1, (product, size) => product * size), seed), isComplex);
        IEnumerable<SciPyCase> frames = SciPyCase.All.Where(job => job is { Operation: "welch" or "power" or "decibels" or "magnitude", Channels: 1, Length: < 20_000, Symmetric: false })
            .Where(job => job.Window?[0].GetString() != "own");
        IEnumerable<SciPyCase> filters = SciPyCase.All.Where(job => job is { Operation: "convolve" or "correlate", Length: 100 or 41 or 4 });
        Assert.True(frames.Count() > 4 && filters.Count() > 4);
        foreach (SciPyCase job in frames.Concat(filters))
        {
            static string[] Flag(string name, object? value) => value is null ? [] : [name, Convert.ToString(value, CultureInfo.InvariantCulture)!];
            string[] arguments = job.Filter.Length > 0
                ? ["convolve", Input(job.Rows is int rows ? [job.Channels, rows, job.Length] : [job.Channels, job.Length], job.Complex, 1), Input(job.Filter, job.Complex, 3),
                    "--mode", job.Mode, .. job.Operation == "correlate" ? ["--correlate"] : Array.Empty<string>()]
                : [job.Operation == "welch" ? "psd" : "spectrogram", Input([job.Length], job.Complex, 1), .. Flag("--mode", job.Operation == "welch" ? null : job.Operation),
                    .. Flag("--segment", job.Segment), .. Flag("--overlap", job.Overlap), .. Flag("--nfft", job.Transform), .. Flag("--rate", job.Rate),
                    .. Flag("--scaling", job.Scaling), .. Flag("--detrend", job.Detrend == false ? "none" : null), .. Flag("--window", job.Window is null ? null : string.Join(':', job.Window))];
            Results([.. arguments, .. common]);
            Fingerprint.Verify(job.Values, Load(Scratch("result.npy")).Numbers, precision == "double" ? 1e-12 : 1e-5, "the file");
        }
    }

    [Fact]
    public void ASpectrogramIsFramesByBinsAndItsTableHasBothAxes()
    {
        string[] arguments = ["spectrogram", Npy([8], [1, 1, 1, 1, 2, -2, 2, -2]), "--segment", "4", "--overlap", "0", "--window", "Boxcar", "--rate", "4", "--scaling", "spectrum", "--mode", "magnitude"];
        Assert.Equal("time,frequency,magnitude\n0.5,0,0\n0.5,1,0\n0.5,2,0\n1.5,0,0\n1.5,1,0\n1.5,2,2\n", Results(arguments));
        Results([.. arguments, "-o", Scratch("levels.npy")]);
        Assert.Equal([2, 3], Load(Scratch("levels.npy")).Shape);
    }

    [Fact]
    public void EachChannelOfAWavFilterTakesItsOwnChannel()
    {
        string stereo = SharedData.File("wav/test-8000Hz-le-2ch-1byteu.wav");
        Results("convolve", stereo, stereo, "-o", Scratch("both.npy"));
        (NumericArray input, NumericArray result) = (Load(stereo), Load(Scratch("both.npy")));
        Assert.Equal([2, 1599], result.Shape);
        Assert.Equal(Enumerable.Range(0, 800).Sum(n => input.Numbers[800 + n] * input.Numbers[1599 - n]), result.Numbers[1599 + 799], 1e-10);
    }

    [Theory]
    [InlineData(1, "overlap must be below the segment's 4 samples", "--segment", "4", "--overlap", "4")]
    [InlineData(1, "not be shorter than the window's 4 samples", "--segment", "4", "--nfft", "3")]
    [InlineData(1, "longer than the signal's 8 samples", "--segment", "9")]
    [InlineData(2, "kaiser:BETA", "--window", "kaiser")]
    [InlineData(2, "alpha must be from 0 to 1", "--window", "tukey:3")]
    [InlineData(2, "whole number of samples", "--overlap", "50%")]
    public void WhatCannotWorkSaysWhy(int exit, string cause, params string[] flags)
    {
        (int actual, string results, string messages) = Run(["psd", Npy([8], new double[8]), .. flags]);
        Assert.Equal((exit, ""), (actual, results));
        Assert.Contains(cause, messages);
    }

    [Fact]
    public void AFilterWithMoreAxesThanTheSignalIsRefused() =>
        Assert.Contains("does not fit", Run("convolve", Npy([8], new double[8]), Npy([2, 2], new double[4])).Messages);
}
