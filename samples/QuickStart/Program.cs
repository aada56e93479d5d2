using System.Numerics;
using WarpFft;

// A transform in one call, with no plan.
Complex[] bins = Fft.ForwardReal(new double[] { 5, 7, 9, 15 });
Console.WriteLine($"The bins of 5, 7, 9, 15: {string.Join(", ", bins)}");

// The GPUs. The list is empty on a machine without one.
foreach (Device gpu in Device.Gpus)
{
    Console.WriteLine($"{gpu}: {gpu.Info.Name}, {gpu.Info.TotalMemory >> 20} MiB");
}

// A plan and pinned buffers, made once for the largest batch.
const int Length = 4096;
const int Batch = 256;
Device device = Device.Gpus.Count > 0 ? Device.Gpus[0] : Device.Cpu;
using var plan = FftPlan.ForDouble(Length, Batch, new FftOptions { Device = device });
using var input = device.AllocatePinned<double>(plan.Length * Batch);
using var output = device.AllocatePinned<Complex>(plan.BinCount * Batch);

// Row r is a cosine of r + 1 cycles.
Span<double> samples = input.Span;
for (int index = 0; index < samples.Length; index++)
{
    (int row, int n) = Math.DivRem(index, Length);
    samples[index] = Math.Cos(2 * Math.PI * (row + 1) * n / Length);
}

plan.Forward(input.Span, output.Span);
Console.WriteLine(plan);

// The spectrum of row r must peak at bin r + 1, with the value Length / 2.
int right = Enumerable.Range(0, Batch)
    .Count(row => (output.Span[(row * (int)plan.BinCount) + row + 1] - (Length / 2)).Magnitude < 1e-6);
Console.WriteLine($"{right} of {Batch} rows have their peak where it belongs.");
return right == Batch ? 0 : 1;
