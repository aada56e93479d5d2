// The parts of Unity's API that the package's scripts use, with the signatures of Unity 2022.3's scripting reference.
#pragma warning disable CA1001, CA1051, CA1822, CA2211 // Unity has public fields and instance members here.
using System;
using Unity.Collections;

namespace UnityEngine
{
    public class MonoBehaviour
    {
        private readonly LineRenderer _renderer = new();

        public static void Destroy(Texture2D? texture) => texture?.Release();

        public T GetComponent<T>() => (T)(object)_renderer;
    }

    public enum TextureFormat
    {
        RFloat,
    }

    /// <summary>A texture with one float in each pixel.</summary>
    public sealed class Texture2D
    {
        private readonly NativeArray<float> _pixels;

        public Texture2D(int width, int height, TextureFormat textureFormat, bool mipChain)
        {
            _pixels = new NativeArray<float>(width * height, Allocator.Persistent);
            _ = (textureFormat, mipChain);
        }

        public int Uploads { get; private set; }

        public NativeArray<T> GetRawTextureData<T>()
            where T : unmanaged => _pixels.Reinterpret<T>();

        public void Apply(bool updateMipmaps) => Uploads += updateMipmaps ? 2 : 1;

        internal void Release() => _pixels.Dispose();
    }

    public sealed class Material
    {
        public Texture2D? mainTexture { get; set; }
    }

    public class Renderer
    {
        public Material material { get; } = new();
    }

    public sealed class LineRenderer : Renderer
    {
        public bool useWorldSpace { get; set; }

        public float widthMultiplier { get; set; }

        public int positionCount { get; set; }

        public Vector3[] Drawn { get; private set; } = Array.Empty<Vector3>();

        public void SetPositions(Vector3[] positions) => Drawn = positions;
    }

    /// <summary>Plays a full-scale sine of 100 cycles in each block.</summary>
    public sealed class AudioSource
    {
        public void GetOutputData(float[] samples, int channel)
        {
            for (int n = 0; n < samples.Length; n++)
            {
                samples[n] = (float)Math.Sin((2 * Math.PI * 100 * n / samples.Length) + channel);
            }
        }
    }

    public static class Time
    {
        public static float time { get; set; }
    }

    public struct Vector3
    {
        public float x;
        public float y;
        public float z;

        public Vector3(float x, float y, float z)
        {
            this.x = x;
            this.y = y;
            this.z = z;
        }
    }

#pragma warning disable CA1710 // Unity's attributes have no suffix.
    [AttributeUsage(AttributeTargets.Class)]
    public sealed class RequireComponent : Attribute
    {
        public RequireComponent(Type requiredComponent) => Required = requiredComponent;

        public Type Required { get; }
    }

    [AttributeUsage(AttributeTargets.Field)]
    public sealed class SerializeField : Attribute
    {
    }
}

namespace UnityEditor
{
    public enum PlayModeStateChange
    {
        EnteredEditMode,
        ExitingEditMode,
    }

    [AttributeUsage(AttributeTargets.Method)]
    public sealed class InitializeOnLoadMethodAttribute : Attribute
    {
    }

    public static class AssemblyReloadEvents
    {
        public delegate void AssemblyReloadCallback();

        public static event AssemblyReloadCallback? beforeAssemblyReload;

        public static void Raise() => beforeAssemblyReload!();
    }

    public static class EditorApplication
    {
        public static event Action<PlayModeStateChange>? playModeStateChanged;

        public static void Raise(PlayModeStateChange change) => playModeStateChanged!(change);
    }
}
