using WarpFft.Tests.Images;

namespace WarpFft.Tests.Manual;

/// <summary>Runs the tutorial and the recipes.</summary>
public class RecipeTests
{
    [Fact]
    public void TheTutorialFindsItsTone()
    {
        const int Rate = 48_000;
        const int Length = 1024;
        float[] samples = [.. Enumerable.Range(0, Length).Select(n => 0.5f * float.SinPi(2f * 3000 * n / Rate))];

        ComplexF[] bins = Fft.ForwardReal(samples);
        int strongest = Array.IndexOf(bins, bins.MaxBy(bin => bin.Magnitude));
        Console.WriteLine($"{strongest * Rate / Length} Hz, amplitude {2 * bins[strongest].Magnitude / Length:F2}");

        const int Rows = 256;
        using FftPlan<float, ComplexF> plan = FftPlan.ForSingle(Length, Rows);
        float[] block = [.. Enumerable.Repeat(samples, Rows).SelectMany(row => row)];
        var spectra = new ComplexF[Rows * plan.BinCount];
        for (int frame = 0; frame < 100; frame++)
        {
            plan.Forward(block, spectra);
        }

        Console.WriteLine($"{plan.Device}: {plan.Reason}");

        var builder = new PipelineBuilder();
        ArrayNode peak = builder.Input<float>(Length).ForwardReal().Abs().ArgMax();
        ArrayNode hertz = peak.Cast<float>() * ((double)Rate / Length);

        Device device = Device.Gpus.Count > 0 ? Device.Gpus[0] : Device.Cpu;
        using var pitch = builder.Build<float, float>(hertz, new ExecutionOptions { Device = device });
        using PinnedBuffer<float> input = device.AllocatePinned<float>(Rows * Length);
        float[] pitches = new float[Rows];
        for (int frame = 0; frame < 100; frame++)
        {
            block.CopyTo(input.Span);   // In a real program, the source writes here.
            pitch.Run(input.Span, pitches);
        }

        Console.WriteLine($"{pitches[0]} Hz, on {pitch.Device}");

        Assert.Equal((64, 0.5), (strongest, Math.Round(2 * bins[strongest].Magnitude / Length, 4)));
        Assert.Equal(256, spectra[^449].Magnitude, 1e-2);
        Assert.All(pitches, each => Assert.Equal(3000, each));
    }

    [Fact]
    public void AToneBetweenBinsHasItsFrequencyAndAmplitude()
    {
        float[] samples = Array.ConvertAll(Sine(441.3, rate: 8000, 2000), sample => 5 + (0.7f * sample));

        var options = new SpectralOptions
        {
            SampleRate = 8000,
            Window = Window.Hann,
            Detrend = true,
            TransformLength = 32 * samples.Length,
        };
        Spectrum<float> spectrum = Signal.AmplitudeSpectrum(samples, options);
        int peak = Array.IndexOf(spectrum.Values, spectrum.Values.Max());
        (double frequency, float amplitude) = (spectrum.Frequencies[peak], spectrum.Values[peak]);

        Assert.Equal(441.3, frequency, 0.07);
        Assert.Equal(0.7, amplitude, 1e-3);
    }

    [Fact]
    public void AFullScaleSineReadsZeroInItsBand()
    {
        float[] block = Sine(1234, rate: 48_000, 4800);

        const int Rate = 48_000;
        const int Segment = 2048;
        double[] edges = [60, 250, 700, 2000, 6000, 20_000];
        var options = new SpectralOptions { SampleRate = Rate, Segment = Segment, Window = Window.Hann };
        using StreamingSpectrogram<float, float> stream = StreamingPlan.ForSingle.Spectrogram(options);
        float[] densities = new float[stream.GetMaxDestinationLength(block.Length)];
        double[] levels = new double[edges.Length - 1];

        // For each block:
        int frames = stream.Write(block, densities);
        for (int band = 0; frames > 0 && band < levels.Length; band++)
        {
            const double BinWidth = (double)Rate / Segment;
            ReadOnlySpan<float> latest = densities.AsSpan((frames - 1) * stream.BinCount, stream.BinCount);
            double meanSquare = 0;
            foreach (float density in latest[(int)(edges[band] / BinWidth)..(int)(edges[band + 1] / BinWidth)])
            {
                meanSquare += density * BinWidth;
            }

            levels[band] = 10 * Math.Log10(Math.Max(2 * meanSquare, 1e-12));
        }

        Assert.Equal(0, levels[2], 1e-3);
        Assert.All(levels.Where((_, band) => band != 2), level => Assert.InRange(level, -120, -70));
    }

    [Fact]
    public void EachScalingReadsAsTheTableSays()
    {
        float[] sine = Sine(3000, rate: 48_000, 4096);
        var options = new SpectralOptions { SampleRate = 48_000, Segment = 1024, Window = Window.Hann };
        Assert.Equal(1, Signal.AmplitudeSpectrum(sine, options).Values.Max(), 1e-4);
        Assert.Equal(0.5, Signal.Stft(sine, options).GetFrame(3)[64].Magnitude, 1e-4);
        Assert.Equal(-21.5, Signal.Spectrogram(sine, options).ToDecibels().Values[64], 0.05);
        options.Scaling = SpectralScaling.Spectrum;
        float[] powers = Signal.Spectrogram(sine, options).GetFrame(0).ToArray();
        Assert.Equal(0.5, powers[64], 1e-4);
        Assert.Equal(1.76, 10 * Math.Log10(powers.Sum() / 0.5), 0.01);
        options.Mode = SpectrogramMode.Magnitude;
        Assert.Equal(0.5, Signal.Spectrogram(sine, options).Values[64], 1e-4);
    }

    [Fact]
    public void ALiveFilterKeepsAVoiceAndStopsHum()
    {
        float[] hum = Sine(50, rate: 48_000, 9600);
        float[] block = ((float[])[.. Sine(1000, rate: 48_000, 9600), .. hum]).Transpose(rows: 2);

        var stereo = new IirOptions { Channels = 2, IsInterleaved = true };
        IirFilter telephone = FilterDesign.Butterworth(FilterBand.BandPass(300, 3400, sampleRate: 48_000));
        StreamingIir voice = telephone.CreateStream(stereo);

        // In the audio callback:
        voice.Write(block, block);

        Assert.Equal(1, block[9600..].Chunk(2).Max(pair => pair[0]), 0.01);
        Assert.Equal(0, block[9600..].Chunk(2).Max(pair => pair[1]), 0.001);
    }

    [Fact]
    public void TheLaterMicrophoneHasAPositiveDelay()
    {
        float[] sound = Fingerprint.Noise(2100, 1).As<float>();
        float[] left = sound[17..2017];
        float[] right = sound[..2000];

        var options = new RegistrationOptions { UpsampleFactor = 20 };
        ImageShift shift = Imaging.Register<float>(left, right, new ImageShape(left.Length), options)[0];
        double secondsLater = -shift.Columns / 48_000;   // positive if the sound reaches the right microphone later

        Assert.Equal(17, secondsLater * 48_000, 0.05);
    }

    [Fact]
    public void ACarrierAboveTheTunedFrequencyIsWhite()
    {
        byte[] received =
        [
            .. from n in Enumerable.Range(0, 2048)
               from part in (double[])[double.CosPi(n * 200 / 1024.0), double.SinPi(n * 200 / 1024.0)]
               select (byte)Math.Round(127.5 + (127.5 * part)),
        ];
        byte[] pixels = new byte[2048];

        const int Length = 1024;
        var builder = new PipelineBuilder();
        ArrayNode parts = (builder.Input<byte>(2 * Length).Cast<float>() - 127.5) / 127.5;
        ArrayNode iq = ArrayNode.FromParts(parts.Slice(0, 0, Length, step: 2), parts.Slice(0, 1, Length, step: 2));
        ArrayNode hann = (builder.Range(Length).Cast<float>() * (Math.PI / Length)).Sin().AbsSquared();
        ArrayNode decibels = (iq * hann * (2.0 / Length)).Forward().Shift().AbsSquared().Log10() * 10;
        using var waterfall = builder.Build<byte, byte>(((decibels + 80) * (255.0 / 80)).Cast<byte>());

        waterfall.Run(received, pixels);   // a row of 1,024 pixels for each 2,048 bytes

        Assert.Equal(255, pixels[1024 + 512 + 100]);
        Assert.InRange(pixels[1024 + 512 - 100], 0, 100);
    }

    [Fact]
    public void ASecondOfSilenceIsOneClipAtWhispersFloor()
    {
        short[] pcm = new short[44_100];

        float[] speech = Signal.ResamplePoly(pcm, up: 16_000, down: 44_100);
        MelFeatures<float> features = Signal.MelSpectrogram(speech, MelOptions.Whisper(sampleRate: 16_000));

        Assert.Equal([1, 80, 3000], features.Shape);
        Assert.All(features.Values, value => Assert.Equal(-1.5, value, 1e-6));
    }

    [Fact]
    public void ABurstIsAveragedWithoutItsUnrelatedFrame()
    {
        (int rows, int columns) = (40, 50);
        byte[] Noise(int seed) => Array.ConvertAll(ReferenceTests.Pixels(rows * columns, seed), pixel => (byte)pixel);
        byte[] scene = Noise(1);
        byte[][] burst = [scene, Noise(2), [.. scene[(3 * columns)..], .. scene[..(3 * columns)]]];

        var shape = new ImageShape(rows, columns);
        var options = new RegistrationOptions { UpsampleFactor = 10 };
        using ImagePlan<byte, ImageShift> registration = ImagePlan.ForByte.Register(burst[0], shape, options);
        using ShiftPlan<byte, float> alignment = ImagePlan.ForByte.Shift(shape);
        var shift = new ImageShift[1];
        float[] aligned = new float[shape.PixelCount];
        float[] mean = new float[shape.PixelCount];
        int count = 0;
        foreach (byte[] frame in burst)
        {
            registration.Run(frame, shift);
            if (shift[0].Confidence > 0.3)
            {
                alignment.Run(frame, shift, aligned);
                count++;
                for (int pixel = 0; pixel < mean.Length; pixel++)
                {
                    mean[pixel] += (aligned[pixel] - mean[pixel]) / count;
                }
            }
        }

        Assert.Equal(2, count);
        Assert.Equal(scene.Select(pixel => (float)pixel), mean, (a, b) => Math.Abs(a - b) < 1e-3);
    }

    private static float[] Sine(double frequency, double rate, int length) =>
        [.. Enumerable.Range(0, length).Select(n => (float)Math.Sin(Math.Tau * frequency * n / rate))];
}
