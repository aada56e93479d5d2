using System;
using System.Diagnostics;
using System.Globalization;
using System.Linq;
using System.Numerics;
using UnityEditor;
using UnityEngine;
using WarpFft.Samples;

namespace WarpFft.Consumers
{
    /// <summary>
    /// Simulates entering Play mode 20 times, each in its own AppDomain, with a script that disposes of nothing.
    /// </summary>
    internal static class Program
    {
        private const int Reloads = 20;
        private const int Length = 1 << 19;

        /// <summary>
        /// The limit on memory growth. Each play abandons 8 MiB in each of two buffers, and more than that in each of
        /// two plans.
        /// </summary>
        private const long MaxGrowth = 48 << 20;

        private static int Main(string[] arguments)
        {
            if (arguments.Length > 0)
            {
                return Play(int.Parse(arguments[0], CultureInfo.InvariantCulture)) ? 0 : 1;
            }

            long[] resident = new long[Reloads];
            int wrong = 0;
            for (int play = 0; play < Reloads; play++)
            {
                AppDomain domain = AppDomain.CreateDomain($"play {play}");
                wrong += domain.ExecuteAssembly(typeof(Program).Assembly.Location, new[] { $"{play}" });
                AppDomain.Unload(domain);
                GC.Collect();
                using var process = Process.GetCurrentProcess();
                resident[play] = process.WorkingSet64;
            }

            long growth = resident.Skip(2).Max() - resident[1];
            bool isRight = wrong == 0 && growth < MaxGrowth;
            string[] references = typeof(Fft).Assembly.GetReferencedAssemblies()
                .Select(name => $"{name.Name} {name.Version}")
                .ToArray();
            Console.WriteLine($"References: {string.Join(", ", references)}.");
            string verdict = isRight ? "The answer is right." : "WRONG";
            Console.WriteLine($"{Reloads} reloads, {wrong} wrong, {growth >> 20} MiB of growth. {verdict}");
            return isRight ? 0 : 1;
        }

        private static bool Play(int play)
        {
            Editor.CleanUp.Register();
            var script = new SpectrumLine { Source = new AudioSource() };
            script.OnEnable();
            script.Update();
            script.OnDisable();
            float[] heights = script.GetComponent<LineRenderer>().Drawn.Select(point => point.y).ToArray();

            // The transform of ones is their count, in bin 0. Each play has a new length, and so new plans.
            int length = Length + (4096 * play);
            PinnedBuffer<Complex> values = Device.Cpu.AllocatePinned<Complex>(length);
            values.Span.Fill(1);
            Device.Cpu.Allocate<Complex>(length).CopyFrom(values.Span);
            FftPlan.ForComplex(length).Forward(values.Span, values.Span);
            double sum = values.Span[0].Real;
            Fft.Inverse(values.Span, values.Span);
            bool isRight = Math.Abs(sum - length) + (values.Span[7] - 1).Magnitude < 1e-6;

            // C# 9 infers fewer types and has fewer conversions than later versions.
            var builder = new PipelineBuilder();
            float[] newWeights = { 2, 4 };
            ConstantNode weights = builder.Constant(new float[2]);
            ArrayNode total = (builder.Input<byte>(2).Cast<float>() * weights * 0.5f).Sum();
            Pipeline<byte, float> pipeline = builder.Build<byte, float>(total);
            float[] totals = new float[1];
            pipeline.Set(weights, newWeights);
            pipeline.Run(new byte[] { 1, 3 }, totals);
            isRight &= totals[0] == 7 && OceanMovesWithoutGarbage();

            // Later plays raise no editor events, as under any host other than Unity's editor.
            if (play == 0)
            {
                EditorApplication.Raise(PlayModeStateChange.EnteredEditMode);
                AssemblyReloadEvents.Raise();
            }

            // The line starts at bin 1, and full scale is 5 high.
            return isRight && Array.IndexOf(heights, heights.Max()) == 99 && Math.Abs(heights[99] - 5) < 1e-3;
        }

        private static bool OceanMovesWithoutGarbage()
        {
            var ocean = new OceanHeights();
            ocean.OnEnable();
            ocean.Update();
            Texture2D texture = ocean.GetComponent<Renderer>().material.mainTexture!;
            float[] before = texture.GetRawTextureData<float>().AsSpan().ToArray();
            Time.time = 1;
            long allocated = GC.GetAllocatedBytesForCurrentThread();
            ocean.Update();
            allocated = GC.GetAllocatedBytesForCurrentThread() - allocated;
            float[] after = texture.GetRawTextureData<float>().AsSpan().ToArray();
            ocean.OnDisable();

            double deviation = Math.Sqrt(after.Average(height => Math.Pow(height - 0.5, 2)));
            double change = before.Zip(after, (first, second) => Math.Abs(first - second)).Average();
            return allocated == 0 && texture.Uploads == 2 && Math.Abs(deviation - 0.15) < 1e-3 && change > 0.01;
        }
    }
}
