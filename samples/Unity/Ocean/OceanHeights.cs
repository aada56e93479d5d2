#nullable enable
using System;
using Unity.Collections;
using UnityEngine;

namespace WarpFft.Samples
{
    /// <summary>
    /// Fills a texture with the heights of an ocean in every frame, with one pipeline and no garbage. Add it to a quad,
    /// and press Play. The texture tiles, and its values lie around 0.5.
    /// </summary>
    [RequireComponent(typeof(Renderer))]
    public sealed class OceanHeights : MonoBehaviour
    {
        private const int Size = 256;
        private const double WidthInMetres = 200;
        private const double WindSpeed = 12;
        private const double Gravity = 9.81;

        /// <summary>
        /// The waves repeat after this time, so a float holds their phases however long the game runs.
        /// </summary>
        private const float LoopSeconds = 200;

        /// <summary>The standard deviation of the texture's values.</summary>
        private const double Contrast = 0.15;

        private readonly float[] _time = new float[1];
        private Pipeline<float, float>? _pipeline;

        /// <summary>The heights, for a shader that displaces a mesh.</summary>
        public Texture2D? Heights { get; private set; }

        internal void OnEnable()
        {
            // The wave number of each bin, in radians a metre. The wind blows along the rows.
            var builder = new PipelineBuilder();
            ArrayNode alongWind = builder.Constant(Fft.FftFreq(Size, WidthInMetres / Size)) * (2 * Math.PI);
            ArrayNode acrossWind = alongWind.Reshape(Size, 1);
            ArrayNode waveNumber = ArrayNode.Maximum((alongWind.AbsSquared() + acrossWind.AbsSquared()).Sqrt(), 1e-6);

            // Phillips' spectrum, for waves that travel with the wind. These nodes depend only on constants, so they
            // are computed once.
            const double LongestWave = WindSpeed * WindSpeed / Gravity;
            ArrayNode amplitude = (-0.5 / (waveNumber * LongestWave).AbsSquared()).Exp()
                * ArrayNode.Maximum(alongWind, 0) / waveNumber.Pow(3);
            amplitude *= Contrast * Size * Size / (amplitude.AbsSquared().Sum(0, 1) / 2).Sqrt();
            ArrayNode cyclesPerLoop = ((Gravity * waveNumber).Sqrt() * (LoopSeconds / (2 * Math.PI))).Floor();

            // An item of the pipeline is one time, and its result is the whole texture. Phases are in cycles.
            ArrayNode loops = builder.Input<float>() / LoopSeconds;
            ArrayNode phases = builder.Constant(RandomPhases(), Size, Size) - (cyclesPerLoop.Cast<float>() * loops);
            ArrayNode waves = ArrayNode.Polar(amplitude.Cast<float>(), phases * (2 * Math.PI));
            _pipeline = builder.Build<float, float>(waves.Inverse(0, 1).Real() + 0.5);

            Heights = new Texture2D(Size, Size, TextureFormat.RFloat, mipChain: false);
            GetComponent<Renderer>().material.mainTexture = Heights;
        }

        internal void Update()
        {
            if (_pipeline is null || Heights == null)
            {
                return;
            }

            // The array is the texture's own memory, so the pipeline's result is not copied again before the upload.
            NativeArray<float> pixels = Heights.GetRawTextureData<float>();
            _time[0] = Time.time % LoopSeconds;
            _pipeline.Run(_time, pixels.AsSpan());
            Heights.Apply(updateMipmaps: false);
        }

        /// <summary>Unity also calls this before it reloads scripts.</summary>
        internal void OnDisable()
        {
            _pipeline?.Dispose();
            _pipeline = null;
            Destroy(Heights);
        }

        private static float[] RandomPhases()
        {
            var random = new System.Random(1);
            float[] phases = new float[Size * Size];
            for (int index = 0; index < phases.Length; index++)
            {
                phases[index] = (float)random.NextDouble();
            }

            return phases;
        }
    }
}
