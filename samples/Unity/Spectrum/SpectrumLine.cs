#nullable enable
using System;
using Unity.Collections;
using UnityEngine;

namespace WarpFft.Samples
{
    /// <summary>Draws a live spectrum. Add it to an empty object in front of the camera, and press Play.</summary>
    [RequireComponent(typeof(LineRenderer))]
    public sealed class SpectrumLine : MonoBehaviour
    {
        private const int Length = 2048;
        private const int Bins = (Length / 2) + 1;
        private const float Width = 12;
        private const float Height = 5;
        private const float RangeDecibels = 90;

        private readonly float[] _audio = new float[Length];
        private readonly Vector3[] _points = new Vector3[Bins - 1];
        private NativeArray<float> _samples;
        private NativeArray<ComplexF> _bins;
        private FftPlan<float, ComplexF>? _plan;
        private LineRenderer? _line;

        /// <summary>The audio to analyse. If it is not set, a sweeping test tone is drawn.</summary>
        [field: SerializeField]
        public AudioSource? Source { get; set; }

        internal void OnEnable()
        {
            _plan = FftPlan.ForSingle(Length);
            _samples = new NativeArray<float>(Length, Allocator.Persistent);
            _bins = new NativeArray<ComplexF>(Bins, Allocator.Persistent);
            _line = GetComponent<LineRenderer>();
            _line.useWorldSpace = false;
            _line.widthMultiplier = 0.03f;
            _line.positionCount = _points.Length;
        }

        internal void Update()
        {
            if (_plan is null || _line == null)
            {
                return;
            }

            ReadAudio();
            for (int n = 0; n < Length; n++)
            {
                // A Hann window, scaled so that a sine of amplitude 1 reads 1.
                _samples[n] = _audio[n] * (1 - MathF.Cos(2 * MathF.PI * n / Length)) * 2 / Length;
            }

            // The spans are the arrays' own memory: nothing is copied, and nothing is allocated.
            _plan.Forward(_samples.AsReadOnlySpan(), _bins.AsSpan());

            for (int bin = 1; bin < Bins; bin++)
            {
                float position = MathF.Log(bin) / MathF.Log(Bins - 1);
                float level = 20 * MathF.Log10(_bins[bin].Magnitude);
                _points[bin - 1] =
                    new Vector3((position - 0.5f) * Width, Math.Max(0, 1 + (level / RangeDecibels)) * Height, 0);
            }

            _line.SetPositions(_points);
        }

        /// <summary>Unity also calls this before it reloads scripts.</summary>
        internal void OnDisable()
        {
            if (_plan is null)
            {
                return;
            }

            _plan.Dispose();
            _plan = null;
            _samples.Dispose();
            _bins.Dispose();
        }

        private void ReadAudio()
        {
            if (Source != null)
            {
                Source.GetOutputData(_audio, 0);
                return;
            }

            float cycles = 64 * MathF.Pow(8, MathF.Sin(Time.time));
            for (int n = 0; n < Length; n++)
            {
                _audio[n] = MathF.Sin(2 * MathF.PI * cycles * n / Length);
            }
        }
    }
}
