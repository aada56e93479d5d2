namespace WarpFft.OwnKernel;

/// <summary>The same layout as <c>Particle</c> in <c>kernels/particle.h</c>.</summary>
internal readonly record struct Particle(float Height, float Speed, int Id, int StepsLeft);

/// <summary>
/// Simulates falling particles, stored oldest first. Expired ones are removed by an overlapping copy that moves the
/// rest to the start of the buffer.
/// </summary>
internal static class Particles
{
    private const int Count = 1_000_000;
    private const int EndingEachStep = 10_000;
    private const int Steps = 40;
    private const float Gravity = 8;
    private const float Seconds = 1f / 64;

    /// <summary>Runs the simulation, and returns whether the result is right.</summary>
    public static bool Run(KernelModule module)
    {
        Kernel step = module.GetKernel("step");
        using DeviceBuffer<float> gravity = module.GetVariable<float>("gravity");
        using DeviceBuffer<Particle> particles = module.Device.Allocate<Particle>(Count);
        using DeviceBuffer<int> ended = module.Device.Allocate<int>(1);
        gravity.Fill(Gravity);
        particles.CopyFrom(
            [.. Enumerable.Range(0, Count).Select(id => new Particle(100, 0, id, 1 + (id / EndingEachStep)))]);

        int alive = Count;
        int[] dropped = [0];
        for (int iteration = 0; iteration < Steps; iteration++)
        {
            ended.Fill(0);
            step.LaunchFor(alive, [particles, alive, Seconds, ended]);
            ended.CopyTo(dropped);
            alive -= dropped[0];
            particles.CopyTo(dropped[0], particles, 0, alive);
        }

        var left = new Particle[alive];
        particles.CopyTo(0, left);
        float height = 100 - (Gravity * Seconds * Seconds * Steps * (Steps + 1) / 2);
        Console.WriteLine($"{alive:N0} particles are left, at a height of {left[0].Height}.");
        const int Ended = Steps * EndingEachStep;
        return left.Select(particle => particle.Id).SequenceEqual(Enumerable.Range(Ended, Count - Ended))
            && left.All(particle => particle.Height == height);
    }
}
