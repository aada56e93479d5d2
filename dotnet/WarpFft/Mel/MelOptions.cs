using WarpFft.Interop;

namespace WarpFft;

/// <summary>
/// The conventions of a mel spectrogram or of MFCCs. Start from the preset of the library that a model was trained
/// with, and change what its training changed.
/// </summary>
/// <example>
/// <code>
/// MelOptions options = MelOptions.Kaldi(sampleRate: 16_000);
/// options.Mels = 80;
/// MelFeatures&lt;float&gt; fbank = Signal.MelSpectrogram(samples, options);
/// </code>
/// </example>
public sealed class MelOptions : SignalOptions
{
    private const int WhisperSampleRate = 16_000;

    /// <summary>
    /// Whether a frame's position is that of its window and not of its transform, and the lifter counts from 0, as in
    /// Kaldi.
    /// </summary>
    private readonly bool _followsKaldi;

    /// <summary>The sample rate by which the bins' frequencies are computed.</summary>
    private readonly double _filterRate;

    private MelOptions(double sampleRate, bool followsKaldi = false, double? filterRate = null)
    {
        Require.Positive(sampleRate, nameof(sampleRate), "sample rate");
        SampleRate = sampleRate;
        _filterRate = filterRate ?? sampleRate;
        MaxFrequency = _filterRate / 2;
        _followsKaldi = followsKaldi;
    }

    /// <summary>The number of samples in a second.</summary>
    public double SampleRate { get; }

    /// <summary>The factor on every sample. It is 32,768 in Kaldi's preset, and otherwise 1.</summary>
    public double SampleScale { get; set; } = 1;

    /// <summary>
    /// The number of samples in a clip. A channel is cut into such clips, and the last is filled up with zeros. With
    /// null, a channel is one clip.
    /// </summary>
    /// <exception cref="ArgumentOutOfRangeException">The value is below 1.</exception>
    public int? ClipLength
    {
        get;
        set => field = Require.AtLeast(value, 1);
    }

    /// <summary>
    /// The length that a frame is zero-padded to, up to 32,768, as <c>n_fft</c>. With null, it is the least power of
    /// two that holds the segment.
    /// </summary>
    /// <exception cref="ArgumentOutOfRangeException">The value is below 2.</exception>
    public int? TransformLength
    {
        get;
        set => field = Require.AtLeast(value, 2);
    }

    /// <summary>
    /// The number of samples in a frame, as <c>win_length</c>. With null, it is the transform's length, or the number
    /// of a custom window's weights.
    /// </summary>
    /// <exception cref="ArgumentOutOfRangeException">The value is below 1.</exception>
    public int? Segment
    {
        get;
        set => field = Require.AtLeast(value, 1);
    }

    /// <summary>The number of samples from one frame to the next. With null, it is half the segment.</summary>
    /// <exception cref="ArgumentOutOfRangeException">The value is below 1.</exception>
    public int? Hop
    {
        get;
        set => field = Require.AtLeast(value, 1);
    }

    /// <summary>Where the frames lie, and what they read beyond a clip's ends.</summary>
    public MelPadding Padding { get; set; }

    /// <summary>Whether each frame's mean is subtracted.</summary>
    public bool Detrend { get; set; }

    /// <summary>
    /// The share, from 0 to 1, of the sample before that is subtracted from each sample of a frame. The first sample of
    /// a frame is its own predecessor.
    /// </summary>
    public double PreEmphasis { get; set; }

    /// <summary>The window of a frame.</summary>
    /// <exception cref="ArgumentNullException">The value is null.</exception>
    public Window Window
    {
        get;
        set => field = Require.NotNull(value, nameof(value));
    } = Window.Hann;

    /// <summary>Whether the filters weigh magnitudes, as with <c>power=1</c>. By default they weigh powers.</summary>
    public bool UsesMagnitudes { get; set; }

    /// <summary>The number of filters, up to 1,024.</summary>
    /// <exception cref="ArgumentOutOfRangeException">The value is below 1.</exception>
    public int Mels
    {
        get;
        set => field = (int)Require.AtLeast(value, 1)!;
    } = 128;

    /// <summary>Where the first filter starts, in hertz.</summary>
    public double MinFrequency { get; set; }

    /// <summary>Where the last filter ends, in hertz. In every preset it is half the sample rate.</summary>
    public double MaxFrequency { get; set; }

    /// <summary>The spacing and the shape of the filters.</summary>
    public MelScale Scale { get; set; }

    /// <summary>Whether each filter has an area of 1, as with <c>norm="slaney"</c>, and not a peak of 1.</summary>
    public bool HasUnitArea { get; set; }

    /// <summary>What the result holds for the sum of each filter.</summary>
    public MelLevel Level { get; set; }

    /// <summary>
    /// The least sum whose logarithm is taken, as <c>amin</c>. Silence gives the logarithm of this value.
    /// </summary>
    public double Floor { get; set; } = 1e-10;

    /// <summary>
    /// The most decibels by which a logarithmic level may lie below the highest of its clip, as <c>top_db</c>. Null
    /// sets no limit. A stream never sees a whole clip, so it leaves this step out.
    /// </summary>
    public double? DynamicRange { get; set; } = 80;

    /// <summary>The number of MFCCs, up to the number of filters.</summary>
    /// <exception cref="ArgumentOutOfRangeException">The value is below 1.</exception>
    public int Coefficients
    {
        get;
        set => field = (int)Require.AtLeast(value, 1)!;
    } = 20;

    /// <summary>
    /// The parameter L of the MFCCs' lifter, or 0 for none. Coefficient k is multiplied by 1 + L/2 sin(pi k / L), where
    /// k counts from 0 in Kaldi's preset and otherwise from 1.
    /// </summary>
    public double Lifter { get; set; }

    /// <summary>
    /// Whether the level of a frame's energy replaces its first MFCC. The energy is taken before the pre-emphasis.
    /// </summary>
    public bool UsesEnergy { get; set; }

    /// <summary>The order of a clip's result. A stream always has a row for each frame.</summary>
    public MelLayout Layout { get; set; }

    /// <summary>
    /// Creates the options of Whisper's input, as transformers' <c>WhisperFeatureExtractor</c> computes it: 3,000
    /// frames for each clip of 30 s.
    /// </summary>
    /// <param name="sampleRate">The rate of the samples, which must be 16,000.</param>
    /// <param name="mels">80, or 128 for the model large-v3 and its successors.</param>
    /// <returns>New options.</returns>
    /// <exception cref="ArgumentOutOfRangeException">The rate is not 16,000, or the mels are below 1.</exception>
    public static MelOptions Whisper(double sampleRate, int mels = 80)
    {
        if (sampleRate != WhisperSampleRate)
        {
            throw new ArgumentOutOfRangeException(
                nameof(sampleRate),
                $"Whisper takes {WhisperSampleRate} samples a second, but the rate is {sampleRate}. Convert the " +
                $"samples with Signal.ResamplePoly(samples, {WhisperSampleRate}, rate) first.");
        }

        Require.InRange(mels, 1, int.MaxValue, nameof(mels), "number of mels");
        return new MelOptions(sampleRate)
        {
            ClipLength = 30 * WhisperSampleRate,
            TransformLength = 400,
            Hop = 160,
            Padding = MelPadding.Reflect,
            Mels = mels,
            HasUnitArea = true,
            Level = MelLevel.Whisper,
        };
    }

    /// <summary>Creates the defaults of librosa's <c>feature.melspectrogram</c> and <c>feature.mfcc</c>.</summary>
    /// <param name="sampleRate">The rate of the samples.</param>
    /// <returns>New options.</returns>
    /// <exception cref="ArgumentOutOfRangeException">The rate is not finite and above 0.</exception>
    public static MelOptions Librosa(double sampleRate) =>
        new(sampleRate) { TransformLength = 2048, Hop = 512, Padding = MelPadding.Zero, HasUnitArea = true };

    /// <summary>Creates the defaults of torchaudio's <c>MelSpectrogram</c> and <c>MFCC</c>.</summary>
    /// <inheritdoc cref="Librosa"/>
    /// <exception cref="ArgumentOutOfRangeException">The rate is below 2.</exception>
    public static MelOptions Torchaudio(int sampleRate)
    {
        Require.InRange(sampleRate, 2, int.MaxValue, nameof(sampleRate), "sample rate");

        // torchaudio halves the rate in integers, and places its bins and filters by that half.
        return new MelOptions(sampleRate, filterRate: sampleRate / 2 * 2)
        {
            TransformLength = 400,
            Padding = MelPadding.Reflect,
            Scale = MelScale.Htk,
            Coefficients = 40,
        };
    }

    /// <summary>
    /// Creates the defaults of Kaldi's fbank and MFCC, without dither: frames of 25 ms every 10 ms. Kaldi reads samples
    /// on the scale of 16-bit integers, so this preset multiplies them by 32,768.
    /// </summary>
    /// <param name="sampleRate">The rate of the samples.</param>
    /// <returns>New options.</returns>
    /// <exception cref="ArgumentOutOfRangeException">The rate is not from 100 to 1,000,000.</exception>
    public static MelOptions Kaldi(int sampleRate)
    {
        Require.InRange(sampleRate, 100, 1_000_000, nameof(sampleRate), "sample rate");
        return new MelOptions(sampleRate, followsKaldi: true)
        {
            SampleScale = 32_768,
            Segment = sampleRate * 25 / 1000,
            Hop = sampleRate * 10 / 1000,
            Detrend = true,
            PreEmphasis = 0.97,
            Window = Window.Povey.Symmetric,
            Mels = 23,
            MinFrequency = 20,
            Scale = MelScale.Kaldi,
            Level = MelLevel.NaturalLog,
            Floor = Math.Pow(2, -23),
            DynamicRange = null,
            Coefficients = 13,
            Lifter = 22,
            UsesEnergy = true,
            Layout = MelLayout.FramesByFeatures,
        };
    }

    /// <summary>
    /// Fills the fields of a request that these options decide. <paramref name="customWeights"/> are the window's,
    /// pinned.
    /// </summary>
    internal unsafe MelRequest ToRequest(bool isCepstrum, double* customWeights, string parameter)
    {
        int segment = Segment ?? Window.CustomWeights?.Length ?? TransformLength
            ?? throw new ArgumentException("Set the Segment or the TransformLength of the options.", parameter);
        long powerOfTwo = 2;
        while (powerOfTwo < segment)
        {
            powerOfTwo *= 2;
        }

        return new MelRequest
        {
            window = Window.ToRequest(segment, customWeights, parameter),
            clip_length = (ulong)(ClipLength ?? 0),
            hop = (ulong)(Hop ?? Math.Max(1, segment / 2)),
            transform_length = (ulong)(TransformLength ?? powerOfTwo),
            mels = (ulong)Mels,
            coefficients = isCepstrum ? (ulong)Coefficients : 0,
            sample_rate = _filterRate,
            sample_scale = SampleScale,
            pre_emphasis = PreEmphasis,
            min_frequency = MinFrequency,
            max_frequency = MaxFrequency,
            floor = Floor,
            dynamic_range = DynamicRange ?? double.PositiveInfinity,
            lifter = Lifter,
            padding = (NativeMelPadding)Padding,
            detrend = Detrend ? NativeDetrend.Mean : NativeDetrend.None,
            scale = (NativeMelScale)Scale,
            level = (NativeMelLevel)Level,
            layout = (NativeMelLayout)Layout,
            follows_kaldi = Switch.Of(_followsKaldi),
            is_magnitude = Switch.Of(UsesMagnitudes),
            has_unit_area = Switch.Of(HasUnitArea),
            has_energy = Switch.Of(UsesEnergy),
        };
    }
}
