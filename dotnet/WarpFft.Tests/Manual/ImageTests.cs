using WarpFft.Tests.Images;

namespace WarpFft.Tests.Manual;

/// <summary>Runs the snippets of the page on images.</summary>
public class ImageTests
{
    [Fact]
    public void OneCallDoesEachJob()
    {
        byte[] noise = Array.ConvertAll(ReferenceTests.Pixels(41 * 50, 1), pixel => (byte)pixel);
        byte[,] reference = new byte[40, 50];
        byte[,] moved = new byte[40, 50];
        Buffer.BlockCopy(noise, 0, reference, 0, reference.Length);
        Buffer.BlockCopy(noise, 50, moved, 0, moved.Length);
        byte[,] template = new byte[1, 12];
        Buffer.BlockCopy(noise, (7 * 50) + 9, template, 0, template.Length);
        float[,] psf = { { 0.25f, 0.5f, 0.25f } };
        ushort[,] blurred = { { 0, 0, 100, 200, 100, 0, 0 } };

        ImageShift shift = Imaging.Register(reference, moved, new RegistrationOptions { UpsampleFactor = 20 });
        float[,] aligned = Imaging.Shift(moved, shift);
        TemplateMatch best = Imaging.FindTemplate(reference, template);   // Row, Column, Score
        float[,] sharp = Imaging.RichardsonLucy(blurred, psf, iterations: 30);

        Assert.Equal((1, 0), (shift.Rows, shift.Columns));
        Assert.Equal(reference[5, 5], aligned[5, 5], 1e-3);
        Assert.Equal((7, 9), (best.Row, best.Column));
        Assert.InRange(sharp[0, 3], 370, 400);
    }

    [Fact]
    public void PlansAlignFramesWithAStride()
    {
        (int rows, int columns, int stride) = (20, 30, 32);
        byte[] firstFrame = Array.ConvertAll(ReferenceTests.Pixels(rows * stride, 1), pixel => (byte)pixel);
        byte[] frames = [.. firstFrame, .. firstFrame[(2 * stride)..], .. firstFrame[..(2 * stride)]];
        var shifts = new ImageShift[2];
        float[] steadyFrames = new float[2 * rows * columns];

        var shape = new ImageShape(rows, columns) { RowStride = stride };
        using ImagePlan<byte, ImageShift> registration = ImagePlan.ForByte.Register(firstFrame, shape);
        using ShiftPlan<byte, float> alignment = ImagePlan.ForByte.Shift(shape);
        registration.Run(frames, shifts);
        alignment.Run(frames, shifts, steadyFrames);

        Assert.Equal([0, 2], shifts.Select(shift => shift.Rows));
        Assert.Equal(
            steadyFrames[..(rows * columns)], steadyFrames[(rows * columns)..], (a, b) => Math.Abs(a - b) < 1e-3);
    }

    [Fact]
    public void AVolumeIsSmoothedUpToItsEdges()
    {
        float[] voxels = [.. Enumerable.Repeat(2f, 20 * 30 * 40)];
        float[] taps = [.. Enumerable.Repeat(1f / 75, 75)];

        var options = new ConvolutionOptions { Mode = ConvolutionMode.Same, Edge = PadMode.Symmetric };
        float[] smooth = Signal.Convolve(voxels, new ImageShape(20, 30, 40), taps, new ImageShape(3, 5, 5), options);

        Assert.Equal(voxels, smooth, (a, b) => Math.Abs(a - b) < 1e-5);
    }
}
