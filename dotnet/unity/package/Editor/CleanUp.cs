#nullable enable
using UnityEditor;

namespace WarpFft.Editor
{
    /// <summary>The editor never unloads a native library, so what it has cached is freed here.</summary>
    internal static class CleanUp
    {
        [InitializeOnLoadMethod]
        internal static void Register()
        {
            AssemblyReloadEvents.beforeAssemblyReload += Fft.ClearCache;

            // A project may have turned domain reloads off.
            EditorApplication.playModeStateChanged += change =>
            {
                if (change == PlayModeStateChange.EnteredEditMode)
                {
                    Fft.ClearCache();
                }
            };
        }
    }
}
