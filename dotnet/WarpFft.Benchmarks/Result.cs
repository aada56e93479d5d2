using System.Text.Json.Nodes;

namespace WarpFft.Benchmarks;

/// <summary>One case's figures. The error is the relative L2 distance between our result and the peer's.</summary>
internal sealed record Result(string Case, double Seconds, double PeerSeconds, double FloorSeconds, double Error, double PlanSeconds, string Plan)
{
    public static string Heading { get; } =
        $"{"case",-26}{"ms",8}{"cuFFT ms",10}{"speed",7}{"x floor",9}{"cuFFT x floor",15}{"error",9}{"plan ms",9}";

    public double Speed => PeerSeconds / Seconds;

    public string ToLine() =>
        $"{Case,-26}{1e3 * Seconds,8:F3}{1e3 * PeerSeconds,10:F3}{Speed,7:F2}{Seconds / FloorSeconds,9:F2}"
        + $"{PeerSeconds / FloorSeconds,15:F2}{Error,9:0.0e0}{1e3 * PlanSeconds,9:F0}";

    public string ToJson(string suite) => new JsonObject
    {
        ["suite"] = suite,
        ["case"] = Case,
        ["seconds"] = Seconds,
        ["peer"] = "cuFFT",
        ["peerSeconds"] = PeerSeconds,
        ["floorSeconds"] = FloorSeconds,
        ["error"] = Error,
        ["planSeconds"] = PlanSeconds,
        ["plan"] = Plan,
    }.ToJsonString();
}
