using System.Runtime.InteropServices;
using WarpFft.Tests.Audio;

namespace WarpFft.Tests.Manual;

/// <summary>Runs the snippets of the pages on mel features, resampling and measurements.</summary>
public class AudioTests
{
    [Fact]
    public void AWavFileBecomesWhispersTensor()
    {
        string path = SharedData.File("audio/voice-note.wav");

        byte[] wav = File.ReadAllBytes(path);
        ReadOnlySpan<byte> Chunk(ReadOnlySpan<byte> name)
        {
            int start = 12;
            int Size() => BitConverter.ToInt32(wav, start + 4);
            while (!wav.AsSpan(start).StartsWith(name))
            {
                start += 8 + Size() + (Size() % 2);
            }

            return wav.AsSpan(start + 8, Size());
        }

        ReadOnlySpan<byte> format = Chunk("fmt "u8);
        int channels = BitConverter.ToInt16(format[2..]);
        int rate = BitConverter.ToInt32(format[4..]);
        short[] pcm = BitConverter.ToInt16(format[14..]) == 16
            ? MemoryMarshal.Cast<byte, short>(Chunk("data"u8)).ToArray()
            : throw new InvalidDataException("The samples are not 16-bit PCM.");

        float[] mono = [.. pcm.Chunk(channels).Select(frame => frame.Average(sample => sample / 32768f))];
        float[] speech = Signal.ResamplePoly(mono, up: 16_000, down: rate);
        MelFeatures<float> features = Signal.MelSpectrogram(speech, MelOptions.Whisper(sampleRate: 16_000));
        int[] shape = features.Shape;       // clips x 80 x 3000
        float[] tensor = features.Values;   // the model's input_features

        Assert.Equal([1, 80, 3000], shape);
        AudioCase reference = AudioCase.All.First(each => each is { IsVoice: true, Preset: "whisper" });
        Fingerprint.Verify(reference.Values, tensor.ToDoubles(), 1e-5, "features");
    }

    [Fact]
    public void AStreamGivesKaldisFramesOfOneCall()
    {
        float[] speech = Fingerprint.Noise(1600, 1).As<float>();
        float[] block = speech;

        MelOptions options = MelOptions.Kaldi(sampleRate: 16_000);
        options.Mels = 80;
        MelFeatures<float> fbank = Signal.MelSpectrogram(speech, options);   // 1 x frames x 80

        using StreamingMel<float> stream = StreamingPlan.ForSingle.MelSpectrogram(options);
        float[] rows = new float[stream.GetMaxDestinationLength(block.Length)];
        int frames = stream.Write(block, rows);   // frames x stream.FeatureCount
        int lastFrames = stream.Flush(rows);      // those that reach past the signal's end

        Assert.Equal([1, 8, 80], fbank.Shape);
        Assert.Equal((8, 0), (frames, lastFrames));
        Assert.Equal(fbank.Values, rows[..(8 * 80)], (a, b) => Math.Abs(a - b) < 1e-3);
    }

    [Fact]
    public void StereoIsResampledAndASystemIsMeasured()
    {
        short[] pcm = [.. Enumerable.Range(0, 2 * 4410).Select(index => (short)(index % 2 == 0 ? 16384 : -8192))];
        float[] force = Fingerprint.Noise(8192, 1).As<float>();
        float[] accelerations = [.. Enumerable.Range(1, 3).SelectMany(gain => force.Select(sample => gain * sample))];
        float[] samples = [.. Enumerable.Range(0, 10_000).Select(n => (float)Math.Sin(Math.Tau * 50.02 * n / 1000))];

        var stereo = new SignalOptions { Channels = 2, IsInterleaved = true };
        float[] converted = Signal.ResamplePoly(pcm, up: 48_000, down: 44_100, stereo);

        var options = new SpectralOptions { SampleRate = 1000, Segment = 1024, Channels = 3 };
        TransferFunction<float, ComplexF> system = Signal.TransferFunction(force, accelerations, options);
        Spectrum<ComplexF> mains = Signal.ZoomFft(samples, low: 49, high: 51, sampleRate: 1000, bins: 200);

        Assert.Equal(2 * 4800, converted.Length);
        Assert.Equal(-0.25, converted[4801], 1e-3);
        Assert.Equal(3, system.Gain.GetChannel(2)[100].Real, 1e-4);
        Assert.Equal(
            50.02, mains.Frequencies[Array.IndexOf(mains.Values, mains.Values.MaxBy(bin => bin.Magnitude))], 1e-9);
    }
}
