namespace WarpFft.Tool.Data;

/// <summary>A local maximum of a spectrum, and the sine that explains it.</summary>
/// <param name="Bin">The signed number of the bin.</param>
/// <param name="Amplitude">The amplitude of the bin.</param>
/// <param name="Frequency">The frequency of the sine, within half a bin of the bin's own.</param>
/// <param name="SineAmplitude">The amplitude of the sine.</param>
internal readonly record struct Peak(int Bin, double Amplitude, double Frequency, double SineAmplitude);

/// <summary>
/// One channel's amplitudes or powers, in ascending order of frequency, and its peaks, strongest first.
/// </summary>
internal sealed record ChannelSpectrum(string Name, double[] Values, Peak[] Peaks);
