using CsCheck;

namespace WarpFft.Tests.Kernels;

/// <summary>Device buffers, with spans as the reference.</summary>
public class BufferTests
{
    [Theory]
    [MemberData(nameof(TestDevices.All), MemberType = typeof(TestDevices))]
    public void CopiesFillsAndSlicesBehaveAsOnSpans(TestDevice testDevice) =>
        testDevice.Run(device => Gen.Select(Gen.Int[1, 300], Gen.Int).Sample(
            (length, seed) =>
            {
                var random = new Random(seed);
                ThreeBytes[] expected = [.. Enumerable.Range(0, length).Select(ThreeBytes.Of)];
                ThreeBytes[] actual = new ThreeBytes[length];
                using DeviceBuffer<ThreeBytes> buffer = device.Allocate<ThreeBytes>(length);
                using DeviceStream stream = device.CreateStream();
                buffer.CopyFrom(expected);
                DeviceStream? chosen = seed % 2 == 0 ? stream : null;
                for (int step = 0; step < 6; step++)
                {
                    int count = random.Next(length + 1);
                    int from = random.Next(length - count + 1);
                    int to = random.Next(length - count + 1);
                    buffer.CopyTo(from, buffer, to, count, chosen);
                    expected.AsSpan(from, count).CopyTo(expected.AsSpan(to));
                    using DeviceBuffer<ThreeBytes> source = buffer.Slice(to, count);
                    using DeviceBuffer<ThreeBytes> tail = buffer.Slice(from, length - from);
                    using DeviceBuffer<ThreeBytes> head = tail.Slice(0, count / 4);
                    source.CopyTo(tail, chosen);
                    expected.AsSpan(to, count).CopyTo(expected.AsSpan(from));
                    ThreeBytes value = step == 0 ? default : ThreeBytes.Of(random.Next());
                    head.Fill(value, chosen);
                    expected.AsSpan(from, count / 4).Fill(value);
                }

                buffer.CopyTo(actual);
                Assert.Equal(expected, actual);
            },
            seed: "0000000000008",
            threads: 1));

    [Theory]
    [MemberData(nameof(TestDevices.All), MemberType = typeof(TestDevices))]
    public void LongOverlappingCopiesAreCorrect(TestDevice testDevice) =>
        testDevice.Run(device => CheckOverlappingCopies(device, 0));

    [Fact]
    public void LongOverlappingCopiesAreCorrectPastFourGibibytes() =>
        CheckOverlappingCopies(Target.Gpu.GetDevice(), (1L << 30) - 3_000_000);

    [Fact]
    public void ACopyOfOverFourGibibytesMovesBothEnds()
    {
        const long Length = (1L << 30) + 1000;
        using DeviceBuffer<int> buffer = Target.Gpu.GetDevice().Allocate<int>(Length + 1);
        buffer.Fill(0x01020304);
        buffer.CopyFrom([1, 2], 0);
        buffer.CopyFrom([3, 4], Length - 2);
        buffer.CopyTo(0, buffer, 1, Length);
        int[] first = new int[4];
        int[] last = new int[3];
        buffer.CopyTo(0, first);
        buffer.CopyTo(Length - 2, last);
        Assert.Equal([1, 1, 2, 0x01020304, 0x01020304, 3, 4], (int[])[.. first, .. last]);
    }

    [Theory]
    [MemberData(nameof(TestDevices.All), MemberType = typeof(TestDevices))]
    public void ASliceAtAnOddOffsetIsTransformedAndOutlivesItsBuffer(TestDevice testDevice) =>
        testDevice.Run(device =>
        {
            DeviceBuffer<double> whole = device.Allocate<double>(9);
            whole.CopyFrom([0, 5, 7, 9, 15, 0, 0, 0, 0]);
            using DeviceBuffer<double> samples = whole.Slice(1, 4);
            using DeviceBuffer<double> back = whole.Slice(5, 4);
            whole.Dispose();
            using DeviceBuffer<Complex> bins = device.Allocate<Complex>(3);
            using var plan = FftPlan.ForDouble(4, 1, new FftOptions { Device = device });
            using var doubling = SignalPlan.ForDouble.Convolve(4, [2], new ConvolutionOptions { Device = device });
            plan.Forward(samples, bins);
            plan.Inverse(bins, back);
            doubling.Run(back, samples);
            double[] result = new double[4];
            samples.CopyTo(result);
            Assert.Equal([10, 14, 18, 30], result);
        });

    [Theory]
    [MemberData(nameof(TestDevices.All), MemberType = typeof(TestDevices))]
    public void ForeignMemoryIsUsedAndNotFreed(TestDevice testDevice) => testDevice.Run(device =>
    {
        using DeviceBuffer<int> owner = device.Allocate<int>(4);
        using (DeviceBuffer<short> wrapped = device.Wrap<short>(owner.Address + 4, 4))
        {
            wrapped.Fill(1);
        }

        int[] values = new int[4];
        owner.CopyTo(values);
        Assert.Equal([0, 0x10001, 0x10001, 0], values);
        Assert.Throws<ArgumentException>(() => device.Wrap<int>(IntPtr.Zero, 1));
        if (device.IsGpu)
        {
            Assert.Contains(
                "not memory of GPU 0", Assert.Throws<ArgumentException>(() => device.Wrap<int>(4096, 1)).Message);
        }
    });

    [Fact]
    public unsafe void MemoryFromTheDriverItselfIsWrappedAndUsedOnTheNullStream()
    {
        Device gpu = Target.Gpu.GetDevice();
        using var other = new OtherLibrary();
        nint address = other.Allocate(2 * sizeof(Complex));
        Complex* bins = stackalloc Complex[2];
        using (DeviceBuffer<Complex> values = gpu.Wrap<Complex>(address, 2))
        using (DeviceStream stream = gpu.WrapStream(0))
        using (var plan = FftPlan.ForComplex(2, 1, new FftOptions { Device = gpu }))
        {
            values.Fill(new Complex(1, 2), stream);
            plan.Forward(values, values, stream);
            other.Call("cuMemcpyDtoH_v2", (nint)bins, address, 2 * sizeof(Complex));
        }

        Assert.Equal((new Complex(2, 4), Complex.Zero), (bins[0], bins[1]));
    }

    [Theory]
    [MemberData(nameof(TestDevices.All), MemberType = typeof(TestDevices))]
    public void NeighbouringArraysArePinnedInPlace(TestDevice testDevice) => testDevice.Run(device =>
    {
        double[] samples = [5, 7, 9, 15];
        var bins = new Complex[3];
        using (PinnedBuffer<double> from = device.Pin(samples))
        using (PinnedBuffer<Complex> to = device.Pin(bins))
        {
            GC.Collect();
            Fft.ForwardReal(samples, to.Span, new FftOptions { Device = device });
            from.Span[0] = 1;
            Assert.Equal(
                device.IsGpu, Record.Exception(() => device.Pin(samples.AsMemory(1)).Dispose()) is ArgumentException);
        }

        device.Pin(samples).Dispose();
        Assert.Equal((1, new Complex(-4, 8)), (samples[0], bins[1]));
    });

    [Fact]
    public void RangesOutsideABufferAreRejected()
    {
        using DeviceBuffer<int> buffer = Device.Cpu.Allocate<int>(4);
        using PinnedBuffer<int> pinned = Device.Cpu.AllocatePinned<int>(5);
        Action[] calls =
        [
            () => buffer.Slice(3, 2),
            () => buffer.Slice(-1, 1),
            () => buffer.CopyTo(2, buffer, 0, 3),
            () => buffer.CopyTo(0, buffer, 2, 3),
            () => buffer.CopyTo(0, buffer, 0, -1),
            () => buffer.CopyFrom(pinned, 2, Device.Cpu.DefaultStream),
        ];
        Assert.All(calls, call => Assert.Throws<ArgumentOutOfRangeException>(call));
    }

    /// <summary>
    /// Moves a range up and down its buffer, by distances below, at and above the chunk size of an overlapping copy.
    /// </summary>
    private static void CheckOverlappingCopies(Device device, long offset)
    {
        const int Length = 12_000_000;
        int[] expected = [.. Enumerable.Range(0, Length)];
        int[] actual = new int[Length];
        using DeviceBuffer<int> buffer = device.Allocate<int>(offset + Length);
        buffer.CopyFrom(expected, offset);
        foreach ((int from, int to) in
            ((int[])[1, 1_000_003, 1 << 22, 5_000_000]).SelectMany(distance => new[] { (0, distance), (distance, 0) }))
        {
            int count = Length - Math.Max(from, to) - 7;
            buffer.CopyTo(offset + from, buffer, offset + to, count);
            expected.AsSpan(from, count).CopyTo(expected.AsSpan(to));
            buffer.CopyTo(offset, actual);
            Assert.True(expected.AsSpan().SequenceEqual(actual), $"From {from} to {to}");
        }
    }

    private readonly record struct ThreeBytes(byte A, byte B, byte C)
    {
        public static ThreeBytes Of(int number) => new((byte)number, (byte)(number >> 8), 7);
    }
}
