namespace WarpFft;

/// <summary>Where a plan runs at one moment, why, and how.</summary>
internal sealed class PlanDescription(Device device, string reason, string name, string recipe)
{
    public Device Device => device;

    public string Reason => reason;

    public string Recipe => recipe;

    public override string ToString() => $"{name} on {(device.IsGpu ? $"GPU {device.Id}" : "the CPU")}: {recipe}";
}
