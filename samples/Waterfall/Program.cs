// Draws a chirp's spectrogram as text. Every step, from 16-bit samples to a character for each bin, is one pipeline.
using WarpFft;

const int Frame = 128;
const int Bins = Frame / 2;
const int Rows = 16;

// Describe what happens to one frame. Nothing is computed yet.
var builder = new PipelineBuilder();
ArrayNode samples = builder.Input<short>(Frame).Cast<float>() / short.MaxValue;
ArrayNode window = (builder.Range(Frame).Cast<float>() * (Math.PI / Frame)).Sin().Pow(2);
ArrayNode amplitude = (samples * window).ForwardReal().Slice(axis: 0, start: 0, count: Bins).Abs() * (4.0 / Frame);
ArrayNode decibels = amplitude.Log10() * 20;
ArrayNode shade = builder.Constant(" .:-=+*#"u8).Take(((decibels + 70) / 10).Cast<int>());

// Compile it once, and run it on any number of frames.
using Pipeline<short, byte> waterfall = builder.Build<short, byte>(shade);
short[] chirp = [.. Enumerable.Range(0, Rows * Frame).Select(n => (short)(30_000 * double.SinPi(n * n / 4096.0)))];
byte[] picture = new byte[Rows * Bins];
waterfall.Run(chirp, picture);

foreach (byte[] row in picture.Chunk(Bins))
{
    Console.WriteLine(System.Text.Encoding.ASCII.GetString(row));
}

Console.WriteLine($"On {waterfall.Device}: {waterfall.Recipe}");
