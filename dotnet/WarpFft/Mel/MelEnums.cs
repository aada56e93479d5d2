namespace WarpFft;

/// <summary>The formula from hertz to mels, and the shape of the filters.</summary>
public enum MelScale
{
    /// <summary>Linear below 1 kHz and logarithmic above. The filters are triangles over hertz.</summary>
    Slaney = 0,

    /// <summary>2595 log10(1 + f / 700). The filters are triangles over hertz.</summary>
    Htk = 1,

    /// <summary>The formula of <see cref="Htk"/>. The filters are triangles over mels.</summary>
    Kaldi = 2,
}

/// <summary>Where the frames of mel features lie, and what they read beyond a clip's ends.</summary>
public enum MelPadding
{
    /// <summary>
    /// Every frame lies inside the clip, as with librosa's <c>center=False</c> and Kaldi's <c>snip_edges</c>.
    /// </summary>
    None = 0,

    /// <summary>Frame k is centred on sample k times the hop, and reads zeros.</summary>
    Zero = 1,

    /// <summary>
    /// The frames lie as for <see cref="Zero"/>, and read the clip mirrored about its first and its last sample.
    /// </summary>
    Reflect = 2,

    /// <summary>
    /// Frame k is centred on the middle of hop k, and reads the clip mirrored with each end repeated. That is Kaldi's
    /// <c>snip_edges=false</c>.
    /// </summary>
    Symmetric = 3,
}

/// <summary>What mel features hold for the sum of each filter.</summary>
public enum MelLevel
{
    /// <summary>The sum itself. MFCCs need a logarithm, and take <see cref="Decibels"/> for this.</summary>
    Linear = 0,

    /// <summary>10 log10 of a sum of powers, or 20 log10 of a sum of magnitudes.</summary>
    Decibels = 1,

    /// <summary>The natural logarithm.</summary>
    NaturalLog = 2,

    /// <summary>(log10 + 4) / 4.</summary>
    Whisper = 3,
}

/// <summary>The order of a clip's mel features, as a row-major matrix.</summary>
public enum MelLayout
{
    /// <summary>A row for each mel or coefficient, as Whisper, librosa and torchaudio have.</summary>
    FeaturesByFrames = 0,

    /// <summary>A row for each frame, as Kaldi has.</summary>
    FramesByFeatures = 1,
}
