using System.CommandLine;
using WarpFft.Tool.Cli;
using WarpFft.Tool.Data;
using WarpFft.Tool.Plots;
using static WarpFft.Tool.Cli.OptionFactory;

namespace WarpFft.Tool.Commands;

/// <summary>The base of the commands that compute mel features of one channel, by a library's preset.</summary>
internal abstract class FeatureCommand : SignalCommand
{
    private const int WhisperRate = 16_000;

    private readonly Option<int?> _mels =
        Positive<int>("--mels", "N", "The number of mel filters. [default: 128, 80 for whisper, 23 for kaldi]");

    private readonly Option<string> _preset;

    protected FeatureCommand(
        string name, string description, string example, string[] presets, ExtraOutputs outputs, Terminal terminal)
        : base(name, description, example, outputs, terminal)
    {
        _preset = Choice("--preset", "The library whose defaults apply.", presets);
        AddOptions(_preset, _mels);
    }

    protected abstract bool IsCepstrum { get; }

    /// <summary>Applies the command's own flags to the preset.</summary>
    protected virtual void Configure(CommandRun run, MelOptions options)
    {
    }

    protected sealed override void Run(CommandRun run)
    {
        SignalArray signal = run.Guard.Watch(ReadChannels(run, crop: whole => whole, prefersAll: true), run.Warn);
        if (signal.IsComplex)
        {
            throw new InvalidDataException("Mel features are those of real samples, but these are complex.");
        }

        if (signal.Time is not { Unit: "s" } time)
        {
            throw new InvalidDataException("Mel features need the number of samples in a second. Give --rate.");
        }

        MelOptions options = CreatePreset(run.Get(_preset)!, time.Rate);
        options.Device = run.Device;
        options.Layout = MelLayout.FramesByFeatures;
        options.Mels = run.Get(_mels) ?? options.Mels;
        Configure(run, options);
        SignalArray mono = ToMono(signal);
        var extractor = new FeatureExtractor(run, mono, options, IsCepstrum);
        int features = IsCepstrum ? options.Coefficients : options.Mels;
        TimeAxis frameTimes = extractor.FrameTimes;
        var metadata = new ResultMetadata(new Coordinate("index"))
        {
            LeadingAxes = { [1] = Coordinate.ForTimes("time (s)", frameTimes) },
        };
        ResultWriter result = run.StartResult([extractor.FrameCount, features], isComplex: false, metadata);
        MelPlot? plot = run.Plot is null ? null : new(mono, extractor.FrameCount, options);
        long firstFrame = 0;
        Device device = extractor.Run(frames =>
        {
            var tile = new Tile(firstFrame, frames.Length / features, 0, features);
            result.Write(tile, frames, TileOrder.RowMajor);
            plot?.Add(frames);
            firstFrame += tile.Rows;
        });
        plot?.Write(run.Plot!.Stream, frameTimes);
        WarnOfChanges(run, signal, options);
        ReportStart(run, frameTimes);
        run.AddToReport(json =>
        {
            json.WriteNumber("frames", extractor.FrameCount);
            json.WriteNumber("timeStep", extractor.Hop / options.SampleRate);
        });
        run.Finish($"{extractor.FrameCount} x {features} (frames x {(IsCepstrum ? "coefficients" : "mels")})", device);
    }

    private static void WarnOfChanges(CommandRun run, SignalArray signal, MelOptions options)
    {
        if (signal.IsUnscaledInt16)
        {
            run.Warn("The 16-bit integers were divided by 32,768, as those of a recording are.");
        }

        if (signal.Rows > 1)
        {
            run.Warn($"The {signal.Rows} channels were mixed to mono. Choose one with --column.");
        }

        if (options.SampleRate != signal.Time!.Rate)
        {
            run.Warn($"The samples were resampled from {signal.Time} to {WhisperRate} Hz, which Whisper takes.");
        }
    }

    private static MelOptions CreatePreset(string name, double rate) => name switch
    {
        "librosa" => MelOptions.Librosa(rate),
        "whisper" => MelOptions.Whisper(WhisperRate),
        _ when !double.IsInteger(rate) || rate > int.MaxValue => throw new InvalidDataException(
            $"The preset {name} takes a whole number of samples in a second, but the rate is {rate}. Give --rate."),
        "torchaudio" => MelOptions.Torchaudio((int)rate),
        _ => MelOptions.Kaldi((int)rate),
    };

    /// <summary>A view of the mean of the channels, with a full scale of 1.</summary>
    private static SignalArray ToMono(SignalArray signal)
    {
        int channels = NumericArray.CheckCount(signal.Rows);
        double divisor = channels * (signal.IsUnscaledInt16 ? 32_768.0 : 1);
        int step = (int)Math.Clamp(BlockReader.BlockValues / channels, 1, signal.Length);
        double[] buffer = new double[channels * step];
        void Read(Tile tile, Span<double> mono)
        {
            mono[..tile.Length].Clear();
            for (int first = 0; first < tile.Length; first += step)
            {
                int length = Math.Min(step, tile.Length - first);
                signal.Read(new Tile(0, channels, tile.Start + first, length), buffer.AsSpan(0, channels * length));
                for (int channel = 0; channel < channels; channel++)
                {
                    for (int sample = 0; sample < length; sample++)
                    {
                        mono[first + sample] += buffer[(channel * length) + sample] / divisor;
                    }
                }
            }
        }

        return new SignalArray([signal.Length], IsComplex: false, Read) { Time = signal.Time, Source = signal.Source };
    }
}
