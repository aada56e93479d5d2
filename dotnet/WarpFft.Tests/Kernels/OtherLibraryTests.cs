namespace WarpFft.Tests.Kernels;

/// <summary>
/// Memory shared with another CUDA library, on the mock driver and on a GPU. The mock does no work until something
/// waits for it, and on a GPU long memsets keep a stream busy, so work that is out of order gives a wrong result on
/// both.
/// </summary>
public unsafe class OtherLibraryTests
{
    private const int MemsetCount = 40;

    /// <summary>On a GPU, the longer length takes several kernels on auxiliary streams.</summary>
    [Theory]
    [InlineData(TestDevice.MockGpu, 64, 2)]
    [InlineData(TestDevice.Gpu, 64, 2)]
    [InlineData(TestDevice.Gpu, 1 << 16, 200)]
    public void TheDefaultStreamKeepsOrderWithTheNullStream(TestDevice testDevice, int length, int rows) =>
        testDevice.Run(gpu =>
        {
            using var plan = FftPlan.ForComplexF(length, rows, new FftOptions { Device = gpu });
            using var other = new OtherLibrary();
            using DeviceBuffer<byte> filler = AllocateFiller(gpu, testDevice);
            int count = length * rows;
            nint bytes = count * sizeof(ComplexF);
            using DeviceBuffer<ComplexF> ones = gpu.Allocate<ComplexF>(count);
            using DeviceBuffer<ComplexF> input = gpu.Wrap<ComplexF>(other.Allocate(bytes), count);
            using DeviceBuffer<ComplexF> output = gpu.Wrap<ComplexF>(other.Allocate(bytes), count);
            using PinnedBuffer<ComplexF> results = gpu.AllocatePinned<ComplexF>(count);
            ones.Fill(new ComplexF(1, 0));
            plan.Forward(ones, output);
            input.Fill(default);
            output.Fill(default);
            gpu.Synchronize();

            KeepBusy(other, filler, OtherLibrary.NullStream);
            other.Call("cuMemcpyDtoDAsync_v2", input.Address, ones.Address, bytes, OtherLibrary.NullStream);
            plan.Forward(input, output);
            gpu.Synchronize();
            output.CopyTo(results.Span);
            AssertTransformedOnes(results.Span, length);

            output.Fill(default);
            for (int index = 0; index < MemsetCount; index++)
            {
                filler.Fill(1);
            }

            plan.Forward(input, output);
            fixed (ComplexF* host = results.Span)
            {
                results.Span.Clear();
                other.Call("cuMemcpyDtoHAsync_v2", (nint)host, output.Address, bytes, OtherLibrary.NullStream);
                other.Call("cuStreamSynchronize", OtherLibrary.NullStream);
            }

            AssertTransformedOnes(results.Span, length);
        });

    [Theory]
    [MemberData(nameof(TestDevices.Gpus), MemberType = typeof(TestDevices))]
    public void CopiesFromAndToTheHostFollowTheNullStream(TestDevice testDevice) => testDevice.Run(gpu =>
    {
        using DeviceBuffer<byte> filler = AllocateFiller(gpu, testDevice);
        using var other = new OtherLibrary();
        using DeviceBuffer<byte> shared = gpu.Wrap<byte>(other.Allocate(2), 2);
        byte[] values = new byte[2];
        KeepBusy(other, filler, OtherLibrary.NullStream);
        other.Call("cuMemsetD8Async", shared.Address, 7, 2, OtherLibrary.NullStream);
        shared.CopyTo(values);
        Assert.Equal([7, 7], values);

        KeepBusy(other, filler, OtherLibrary.NullStream);
        other.Call("cuMemsetD8Async", shared.Address, 8, 2, OtherLibrary.NullStream);
        shared.CopyFrom([9], 1);
        shared.CopyTo(values);
        Assert.Equal([8, 9], values);
    });

    [Theory]
    [MemberData(nameof(TestDevices.Gpus), MemberType = typeof(TestDevices))]
    public void SynchronizeWaitsForAnotherLibrarysStream(TestDevice testDevice) => testDevice.Run(gpu =>
    {
        using DeviceBuffer<byte> filler = AllocateFiller(gpu, testDevice);
        using PinnedBuffer<byte> result = gpu.AllocatePinned<byte>(1);
        using var other = new OtherLibrary();
        nint stream = other.CreateStream();
        KeepBusy(other, filler, stream);
        fixed (byte* host = result.Span)
        {
            other.Call("cuMemcpyDtoHAsync_v2", (nint)host, filler.Address, 1, stream);
        }

        gpu.Synchronize();
        Assert.Equal(MemsetCount, result.Span[0]);
    });

    [Theory]
    [MemberData(nameof(TestDevices.Gpus), MemberType = typeof(TestDevices))]
    public void AnArrayOfWhichOnlyAPartIsPinnedIsCopied(TestDevice testDevice) => testDevice.Run(gpu =>
    {
        const int Length = 200_000;
        const int Part = 8192;
        double[] expected = Fingerprint.Noise(Length, 1);
        using DeviceBuffer<double> buffer = gpu.Allocate<double>(Length);
        void RoundTrip(double[] array, Action upload, Action download)
        {
            expected.CopyTo(array, 0);
            buffer.Fill(0);
            upload();
            gpu.Synchronize();
            Array.Clear(array);
            download();
            gpu.Synchronize();
            Assert.True(expected.AsSpan().SequenceEqual(array));
        }

        foreach (int start in (int[])[0, Length / 2, Length - Part])
        {
            double[] ours = new double[Length];
            using (gpu.Pin(ours.AsMemory(start, Part)))
            {
                RoundTrip(ours, () => buffer.CopyFrom(ours), () => buffer.CopyTo(ours));
            }

            double[] theirs = GC.AllocateArray<double>(Length, pinned: true);
            using var other = new OtherLibrary();
            fixed (double* part = &theirs[start])
            {
                other.Pin(part, Part * sizeof(double));
            }

            RoundTrip(theirs, () => buffer.CopyFrom(theirs), () => buffer.CopyTo(theirs));
            using PinnedBuffer<double> whole = gpu.Pin(theirs);
            RoundTrip(
                theirs,
                () => buffer.CopyFrom(whole, 0, gpu.DefaultStream),
                () => buffer.CopyTo(whole, 0, gpu.DefaultStream));
        }
    });

    [Theory]
    [MemberData(nameof(TestDevices.Gpus), MemberType = typeof(TestDevices))]
    public void PinnedHostMemoryIsNotWrappedAsDeviceMemory(TestDevice testDevice) => testDevice.Run(gpu =>
    {
        using PinnedBuffer<int> pinned = gpu.AllocatePinned<int>(4);
        fixed (int* host = pinned.Span)
        {
            nint address = (nint)host;
            Assert.Contains(
                "device memory only", Assert.Throws<ArgumentException>(() => gpu.Wrap<int>(address, 4)).Message);
        }
    });

    private static DeviceBuffer<byte> AllocateFiller(Device gpu, TestDevice testDevice) =>
        gpu.Allocate<byte>(testDevice == TestDevice.MockGpu ? 16 : 1 << 30);

    /// <summary>
    /// Keeps a stream busy with long memsets. The last one writes the value <see cref="MemsetCount"/>.
    /// </summary>
    private static void KeepBusy(OtherLibrary other, DeviceBuffer<byte> filler, nint stream)
    {
        for (int value = 1; value <= MemsetCount; value++)
        {
            other.Call("cuMemsetD8Async", filler.Address, value, (nint)filler.Length, stream);
        }
    }

    private static void AssertTransformedOnes(Span<ComplexF> bins, int length)
    {
        for (int start = 0; start < bins.Length; start += length)
        {
            Assert.Equal(length, bins[start].Real, length * 1e-5);
        }
    }
}
