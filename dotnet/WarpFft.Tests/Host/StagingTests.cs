namespace WarpFft.Tests.Host;

/// <summary>Host data that passes through a GPU in chunks, by way of pinned staging buffers.</summary>
public class StagingTests
{
    private const int Mebibyte = 1 << 20;

    [Theory]
    [MemberData(nameof(TestDevices.Gpus), MemberType = typeof(TestDevices))]
    public void AnyMemoryBudgetAndThreadCountGivesTheRightAnswer(TestDevice testDevice) =>
        testDevice.Run(gpu =>
        {
            var random = new Random(6);
            for (int trial = 0; trial < 24; trial++)
            {
                // The rows are much smaller than one staged copy, larger than one, and larger than a chunk. Each length
                // meets every pairing of pageable, pinned and in-place memory.
                int length = ((int[])[3, 100, 40_000, 300_000])[trial % 4];
                int pairing = trial / 4;
                int maxBytes = testDevice == TestDevice.MockGpu ? 6 * Mebibyte : 80 * Mebibyte;
                int rows = 1 + (random.Next(maxBytes) / (16 * length));
                long? budget = random.Next(2) == 0 ? null : (2 * Mebibyte) + (random.Next(1, 4) * 48L * length);
                var batch = new Batch(length, rows);
                using PinnedBuffer<Complex> from = gpu.AllocatePinned<Complex>(batch.Input.Length);
                using PinnedBuffer<Complex> to = gpu.AllocatePinned<Complex>(batch.Input.Length);
                Span<Complex> output = pairing % 2 == 0 ? batch.Output : to.Span;
                Span<Complex> input = (pairing / 2) switch { 0 => batch.Input, 1 => from.Span, _ => output };
                batch.Input.CopyTo(input);
                Fft.ForwardRows(
                    input,
                    length,
                    output,
                    new FftOptions { Device = gpu, MaxThreads = random.Next(1, 20), MemoryBudget = budget });
                output.CopyTo(batch.Output);
                batch.Verify();
            }
        });

    [Theory]
    [MemberData(nameof(TestDevices.Gpus), MemberType = typeof(TestDevices))]
    public void ALargeCopyOfABufferMovesItsRangeAndNoMore(TestDevice testDevice) => testDevice.Run(gpu =>
    {
        byte[] sent = new byte[(17 * Mebibyte) + 13];
        byte[] received = new byte[sent.Length + 10];
        new Random(1).NextBytes(sent);
        using DeviceBuffer<byte> buffer = gpu.Allocate<byte>(sent.Length + 7);
        buffer.CopyFrom(sent, 3);
        buffer.CopyTo(0, received.AsSpan(1, sent.Length + 7));
        Assert.True(received.AsSpan().SequenceEqual((byte[])[0, 0, 0, 0, .. sent, 0, 0, 0, 0, 0, 0]));
    });

    [Fact]
    public void ABatchLargerThanGpuMemoryIsTransformedInChunks() => MockDriver.Run(mock =>
    {
        mock["memory"] = 3 * Mebibyte;
        using var plan = FftPlan.ForComplex(8192, 80, new FftOptions { Device = Device.Gpu(0) });
        new Batch(8192, 80).Run(plan);
    });

    [Fact]
    public void TheBudgetBoundsStagingAndScratchAndALargerRowIsRejected() => MockDriver.Run(mock =>
    {
        var options = new FftOptions { Device = Device.Gpu(0), MemoryBudget = 2 * Mebibyte };
        using var plan = FftPlan.ForComplex(8192, 80, options);
        long tables = mock["bytes"];
        new Batch(8192, 80).Run(plan);
        Assert.InRange(mock["device peak"] - tables, 1, 2 * Mebibyte);
        Assert.InRange(mock["pinned peak"], 1, 2 * Mebibyte);
        Assert.Contains(
            "the memory budget is 2097152",
            Assert.Throws<DeviceOutOfMemoryException>(() => Fft.Forward(new Complex[80_000], options)).Message);
    });

    [Fact]
    public void TenTimesTheRowsReuseTheSameStaging() => MockDriver.Run(mock =>
    {
        const int Rows = Mebibyte;
        using var plan = FftPlan.ForComplex(2, 10 * Rows, new FftOptions { Device = Device.Gpu(0) });
        long tables = mock["pageable bytes"];
        new Batch(2, Rows).Run(plan);
        long allocations = mock["allocate"];
        new Batch(2, 10 * Rows).Run(plan);
        Assert.Equal((allocations, tables), (mock["allocate"], mock["pageable bytes"]));
    });

    [Fact]
    public void InvalidLimitsAreRejected()
    {
        Assert.Throws<ArgumentOutOfRangeException>(() => new FftOptions { MaxThreads = 0 });
        Assert.Contains(
            "2097152",
            Assert.Throws<ArgumentOutOfRangeException>(() => new FftOptions { MemoryBudget = 1000 }).Message);
        Assert.Throws<ArgumentOutOfRangeException>(() => Fft.CacheBudget = -1);
    }
}
