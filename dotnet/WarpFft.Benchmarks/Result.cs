using System.Text.Json.Nodes;

namespace WarpFft.Benchmarks;

/// <summary>
/// The measurements of one case. The peer is the implementation that ours is compared with, the floor is the time to
/// move the same data, and the error is the relative L2 error between our result and the peer's.
/// </summary>
internal sealed record Result(
    string Case,
    double Seconds,
    string Peer,
    double PeerSeconds,
    double FloorSeconds,
    double Error,
    double PlanSeconds,
    string Plan)
{
    public static string Heading { get; } =
        $"{"case",-44}{"ms",10}{"peer ms",10}{"speed",7}{"x floor",9}{"peer x floor",15}{"error",9}{"plan ms",9}  peer";

    /// <summary>
    /// The time in seconds of every peer, by name. <see cref="Peer"/> is the fastest of them.
    /// </summary>
    public Dictionary<string, double> SecondsByPeer { get; init; } = new() { [Peer] = PeerSeconds };

    public double Speed => PeerSeconds / Seconds;

    public string ToLine() =>
        $"{Case,-44}{1e3 * Seconds,10:G4}{1e3 * PeerSeconds,10:G4}{Speed,7:F2}{Seconds / FloorSeconds,9:F2}"
        + $"{PeerSeconds / FloorSeconds,15:F2}{Error,9:0.0e0}{1e3 * PlanSeconds,9:F0}  {Peer}";

    public string ToJson(string suite) => new JsonObject
    {
        ["suite"] = suite,
        ["case"] = Case,
        ["seconds"] = Seconds,
        ["peer"] = Peer,
        ["peerSeconds"] = PeerSeconds,
        ["rivalSeconds"] =
            new JsonObject(SecondsByPeer.Select(peer => KeyValuePair.Create<string, JsonNode?>(peer.Key, peer.Value))),
        ["floorSeconds"] = FloorSeconds,
        ["error"] = Error,
        ["planSeconds"] = PlanSeconds,
        ["plan"] = Plan,
    }.ToJsonString();
}
