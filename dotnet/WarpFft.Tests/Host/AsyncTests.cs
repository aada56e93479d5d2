namespace WarpFft.Tests.Host;

/// <summary>The async overloads: results, progress, cancellation and lifetimes.</summary>
public class AsyncTests
{
    private static CancellationToken Token => TestContext.Current.CancellationToken;

    [Fact]
    public async Task EachOneCallOverloadGivesTheKnownResult()
    {
        double[] reals = [5, 7, 9, 15];
        double[] realsBack = new double[4];
        float[] floats = [5, 7, 9, 15];
        float[] floatsBack = new float[4];
        Complex[] values = [5, 7, 9, 15];
        Complex[] bins = [36, new(-4, 8), -8, new(-4, -8)];
        Complex[] back = new Complex[4];
        ComplexF[] valuesF = [.. floats.Select(value => new ComplexF(value, 0))];
        ComplexF[] backF = new ComplexF[4];
        ComplexF[] binsF = [.. bins.Select(bin => new ComplexF((float)bin.Real, (float)bin.Imaginary))];

        Assert.Equal(bins, await Fft.ForwardAsync(values, cancellationToken: Token));
        Assert.Equal(binsF, await Fft.ForwardAsync(valuesF, cancellationToken: Token));
        Assert.Equal(values, await Fft.InverseAsync(bins, cancellationToken: Token));
        Assert.Equal(valuesF, await Fft.InverseAsync(binsF, cancellationToken: Token));
        Assert.Equal(bins[..3], await Fft.ForwardRealAsync(reals, cancellationToken: Token));
        Assert.Equal(binsF[..3], await Fft.ForwardRealAsync(floats, cancellationToken: Token));
        Assert.Equal(reals, await Fft.InverseRealAsync(bins.AsMemory(..3), 4, cancellationToken: Token));
        Assert.Equal(floats, await Fft.InverseRealAsync(binsF.AsMemory(..3), 4, cancellationToken: Token));

        await Task.WhenAll(
            Fft.ForwardRowsAsync(values, 4, back, cancellationToken: Token),
            Fft.ForwardRowsAsync(valuesF, 4, backF, cancellationToken: Token));
        Assert.True(back.SequenceEqual(bins) && backF.SequenceEqual(binsF));
        await Task.WhenAll(
            Fft.InverseRowsAsync(bins, 4, back, cancellationToken: Token),
            Fft.InverseRowsAsync(binsF, 4, backF, cancellationToken: Token));
        Assert.True(back.SequenceEqual(values) && backF.SequenceEqual(valuesF));
        await Fft.ForwardRealRowsAsync(reals, 4, back.AsMemory(..3), cancellationToken: Token);
        await Fft.ForwardRealRowsAsync(floats, 4, backF.AsMemory(..3), cancellationToken: Token);
        Assert.True(back.Take(3).SequenceEqual(bins.Take(3)) && backF.Take(3).SequenceEqual(binsF.Take(3)));
        await Fft.InverseRealRowsAsync(bins.AsMemory(..3), 4, realsBack, cancellationToken: Token);
        await Fft.InverseRealRowsAsync(binsF.AsMemory(..3), 4, floatsBack, cancellationToken: Token);
        Assert.True(realsBack.SequenceEqual(reals) && floatsBack.SequenceEqual(floats));
    }

    [Theory]
    [MemberData(nameof(Targets.All), MemberType = typeof(Targets))]
    public async Task ACallOutlivesTheDisposalOfItsPlanAndPinnedInputAndItsProgressRisesToOne(Target target)
    {
        var batch = new Batch(1009, 2000);
        List<double> reports = [];
        Task task;
        using (var plan = FftPlan.ForComplex(1009, 2000, target.Options()))
        using (PinnedBuffer<Complex> input = plan.Device.AllocatePinned<Complex>(batch.Input.Length))
        {
            batch.Input.CopyTo(input.Memory);
            task = plan.ForwardAsync(input.Memory, batch.Output, new Reporter(reports.Add), Token);
        }

        await task;
        batch.Verify();
        Assert.Equal(reports.Distinct().Order(), reports);
        Assert.Equal(1, reports[^1]);
    }

    [Theory]
    [MemberData(nameof(Targets.Devices), MemberType = typeof(Targets))]
    public async Task BuffersAreCopiedAndInvertedAcrossAwaits(Target target)
    {
        using var plan = FftPlan.ForDouble(4, 1, target.Options());
        using DeviceBuffer<double> x = plan.Device.Allocate<double>(4);
        using DeviceBuffer<Complex> y = plan.Device.Allocate<Complex>(3);
        Complex[] bins = new Complex[3];
        double[] back = new double[4];
        double progress = 0;
        await x.CopyFromAsync(new double[] { 5, 7, 9, 15 }, null, Token);
        plan.Forward(x, y);
        await y.CopyToAsync(bins, new Reporter(value => progress = value), Token);
        await plan.InverseAsync(bins, back, null, Token);
        Assert.Equal([36, new(-4, 8), -8], bins);
        Assert.Equal([5, 7, 9, 15, 1], [.. back, progress]);
    }

    [Fact]
    public void ACpuCallCanBeCancelledMidwayAndNeverNeedsItsCallersThread() =>
        ChildProcess.Run(() => AssertCancelsMidway(Device.Cpu, 4099, 2000, isPinned: false));

    [Theory]
    [InlineData(true)]
    [InlineData(false)]
    public void AGpuCallCanBeCancelledMidwayAndNeverNeedsItsCallersThread(bool isPinned) =>
        MockDriver.Run(_ => AssertCancelsMidway(Device.Gpu(0), 1009, 2000, isPinned));

    [Fact]
    public async Task ACancelledTokenOrAWrongLengthEndsTheTaskBeforeAnyWork()
    {
        var batch = new Batch(8, 2);
        using var plan = FftPlan.ForComplex(8, 2);
        await Assert.ThrowsAnyAsync<OperationCanceledException>(() =>
            plan.ForwardAsync(batch.Input, batch.Output, null, new CancellationToken(true)));
        Task wrong = plan.ForwardAsync(batch.Input, batch.Output.AsMemory(1), null, Token);
        Assert.Contains("16 values", (await Assert.ThrowsAsync<ArgumentException>(() => wrong)).Message);
        Assert.All(batch.Output, bin => Assert.True(Complex.IsNaN(bin)));
    }

    [Fact]
    public void AThrowingProgressCallbackStopsTheCallBeforeTheTaskEnds() => ChildProcess.Run(() =>
    {
        var batch = new Batch(4099, 2000);
        var progress = new Reporter(_ => throw new FormatException());
        Task task = Fft.ForwardRowsAsync(
            batch.Input, 4099, batch.Output, new FftOptions { Device = Device.Cpu, MaxThreads = 1 }, progress, Token);
        Assert.Throws<FormatException>(task.GetAwaiter().GetResult);
        batch.Poison();
        Thread.Sleep(50);
        Assert.DoesNotContain(batch.Output, bin => !Complex.IsNaN(bin));
    });

    /// <summary>
    /// Cancels a call from its first progress report. Meanwhile the caller's thread is blocked, so the call must not
    /// post anything to its synchronization context.
    /// </summary>
    private static void AssertCancelsMidway(Device device, int length, int rows, bool isPinned)
    {
        var batch = new Batch(length, rows);
        using var plan = FftPlan.ForComplex(length, rows, new FftOptions { Device = device, MaxThreads = 1 });
        using PinnedBuffer<Complex> from = device.AllocatePinned<Complex>(batch.Input.Length);
        using PinnedBuffer<Complex> to = device.AllocatePinned<Complex>(batch.Input.Length);
        Memory<Complex> input = isPinned ? from.Memory : batch.Input;
        Memory<Complex> output = isPinned ? to.Memory : batch.Output;
        batch.Input.CopyTo(input);
        batch.Output.CopyTo(output);

        using var source = new CancellationTokenSource();
        SynchronizationContext.SetSynchronizationContext(new BlockedContext());
        Task task = plan.ForwardAsync(input, output, new Reporter(_ => source.Cancel()), source.Token);
        Assert.Equal(
            source.Token, Assert.ThrowsAny<OperationCanceledException>(task.GetAwaiter().GetResult).CancellationToken);
        SynchronizationContext.SetSynchronizationContext(null);
        Assert.True(task.IsCanceled && Complex.IsNaN(output.Span[^1]));

        batch.VerifyInput();
        plan.Forward(input.Span[..(3 * length)], output.Span[..(3 * length)]);
        Assert.Equal(3 * length, output.Span[(2 * length) + 3].Real, 1e-9);
    }

    private sealed class BlockedContext : SynchronizationContext
    {
        public override void Post(SendOrPostCallback d, object? state) =>
            Environment.FailFast("Work was posted to the caller's thread.");
    }
}
