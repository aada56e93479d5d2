using WarpFft.Interop;

namespace WarpFft;

/// <summary>Where a plan runs at one moment, why there, and how.</summary>
internal sealed class Placement
{
    public Placement(IntPtr plan)
    {
        NativeMethods.warpfft_plan_describe(plan, out int device, out Text reason, out Text problem, out Text recipe).Check();
        (Reason, Recipe) = (reason.Take(), recipe.Take());
        Description = $"{problem.Take()}: {Recipe}";
        Device = Device.FromId(device);
    }

    public Device Device { get; }

    public string Reason { get; }

    public string Recipe { get; }

    public string Description { get; }
}
