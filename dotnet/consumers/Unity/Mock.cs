// The parts of Unity's API that the package's scripts use, with the signatures of Unity 2022.3's scripting reference.
#pragma warning disable CA1051, CA1822, CA2211 // Unity has public fields and instance members here.
using System;

namespace UnityEngine
{
    public class MonoBehaviour
    {
        public object Attached { get; } = new LineRenderer();

        public T GetComponent<T>() => (T)Attached;
    }

    public sealed class LineRenderer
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
        public static float time => 0;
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
