using System.Diagnostics;
using NAudio.Wave;

namespace WarpFft.Spectrum;

/// <summary>Sources that feed a <see cref="Waterfall"/> in real time until they are cancelled.</summary>
internal static class LiveSources
{
    public const int MicrophoneRate = 48_000;

    private const int BlockMilliseconds = 20;

    /// <summary>Feeds a recording in a loop, without playing it aloud.</summary>
    public static async Task Replay(Recording recording, Waterfall waterfall, CancellationToken cancellation)
    {
        var clock = Stopwatch.StartNew();
        for (long done = 0; ; await Task.Delay(BlockMilliseconds, cancellation))
        {
            for (long due = (long)(clock.Elapsed.TotalSeconds * recording.Rate);
                done < due && !cancellation.IsCancellationRequested;)
            {
                int first = (int)(done % recording.Samples.Length);
                int count = (int)Math.Min(due - done, Math.Min(Waterfall.MaxSamples, recording.Samples.Length - first));
                waterfall.Write(recording.Samples.AsSpan(first, count));
                done += count;
            }
        }
    }

    public static async Task Listen(Waterfall waterfall, CancellationToken cancellation)
    {
        if (WaveInEvent.DeviceCount == 0)
        {
            throw new InvalidOperationException("There is no microphone.");
        }

        using var microphone = new WaveInEvent
        {
            WaveFormat = new WaveFormat(MicrophoneRate, 16, 1),
            BufferMilliseconds = BlockMilliseconds,
        };
        var stopped = new TaskCompletionSource<Exception?>(TaskCreationOptions.RunContinuationsAsynchronously);
        float[] block = new float[Waterfall.MaxSamples];
        microphone.RecordingStopped += (_, end) => stopped.SetResult(end.Exception);
        microphone.DataAvailable += (_, arrived) =>
        {
            for (int index = 0; index < arrived.BytesRecorded / 2; index++)
            {
                block[index] = BitConverter.ToInt16(arrived.Buffer, 2 * index) / 32768f;
            }

            waterfall.Write(block.AsSpan(0, arrived.BytesRecorded / 2));
            if (cancellation.IsCancellationRequested)
            {
                microphone.StopRecording();
            }
        };
        microphone.StartRecording();
        if (await stopped.Task is { } failure)
        {
            throw failure;
        }
    }
}
