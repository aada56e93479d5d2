using NAudio.Wave;

namespace WarpFft.Spectrum;

/// <summary>One channel of samples, from a file or a generator.</summary>
internal sealed class Recording(string name, float[] samples, int rate)
{
    private const int MaxSamples = 1 << 27;
    private const int GeneratedRate = 48_000;
    private const int GeneratedSeconds = 60;

    /// <summary>The test signals, as functions of the time in seconds.</summary>
    private static readonly (string Name, Func<double, double> At)[] s_generators =
    [
        ("Chord", t => (0.4 * Sine(440 * t)) + (0.2 * Sine(554.37 * t)) + (0.1 * Sine(659.26 * t))),
        ("Siren", t => Enumerable.Range(1, 5).Sum(k => 0.4 / (k * k) * Sine(k * ((2500 * t) + (400 * Sine(0.4 * t)))))),
        ("Square wave", t => Sine(250 * t + 1e-3) < 0 ? -0.5 : 0.5),
        ("Sweep", t => 0.5 * Sine((200 * t) + (40 * t * t))),
        ("FM tone", t => 0.5 * Sine((3000 * t) + (0.3 * Sine(250 * t)))),
    ];

    public static IEnumerable<string> Generators => s_generators.Select(generator => generator.Name);

    public string Name => name;

    public float[] Samples => samples;

    public int Rate => rate;

    /// <summary>A minute of the named signal, over faint noise.</summary>
    public static Recording Generate(string name)
    {
        Func<double, double> at = s_generators.First(generator => generator.Name == name).At;
        var noise = new Random(1);
        float[] samples = new float[GeneratedRate * GeneratedSeconds];
        for (int n = 0; n < samples.Length; n++)
        {
            samples[n] = (float)(at((double)n / GeneratedRate) + (0.002 * (noise.NextDouble() - 0.5)));
        }

        return new Recording(name, samples, GeneratedRate);
    }

    /// <summary>Reads the first channel of a WAV file.</summary>
    public static Recording Open(string path)
    {
        using var file = new WaveFileReader(path);
        WaveFormat format = ToBasicFormat(file.WaveFormat);
        long frames = file.Length / format.BlockAlign;
        if (frames > MaxSamples)
        {
            throw new InvalidDataException($"It has {frames:N0} samples; this program takes up to {MaxSamples:N0}.");
        }

        using var raw = new RawSourceWaveStream(file, format);
        ISampleProvider reader = raw.ToSampleProvider();
        float[] block = new float[4096 * format.Channels];
        var samples = new List<float>((int)frames);
        for (int count; (count = reader.Read(block, 0, block.Length)) > 0;)
        {
            for (int index = 0; index < count; index += format.Channels)
            {
                samples.Add(block[index]);
            }
        }

        string notes = (format.Channels > 1 ? ", channel 1" : "") + (samples.Count < frames ? ", cut short" : "");
        return new Recording(Path.GetFileName(path) + notes, [.. samples], format.SampleRate);
    }

    /// <summary>
    /// Converts a WAVE_FORMAT_EXTENSIBLE header, whose encoding is in its GUID, to the basic header that NAudio needs
    /// to convert samples.
    /// </summary>
    private static WaveFormat ToBasicFormat(WaveFormat format) =>
        format is WaveFormatExtraData { Encoding: WaveFormatEncoding.Extensible } extended
            ? WaveFormat.CreateCustomFormat(
                (WaveFormatEncoding)BitConverter.ToUInt16(extended.ExtraData, 6),
                format.SampleRate,
                format.Channels,
                format.AverageBytesPerSecond,
                format.BlockAlign,
                format.BitsPerSample)
            : format;

    private static double Sine(double cycles) => Math.Sin(2 * Math.PI * cycles);
}
