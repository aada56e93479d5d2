namespace WarpFft.Spectrum;

internal static class Program
{
    /// <summary>The argument, if any, is a WAV file to open.</summary>
    [STAThread]
    private static void Main(string[] arguments)
    {
#if NET
        Application.SetHighDpiMode(HighDpiMode.SystemAware);
#endif
        Application.EnableVisualStyles();
        Application.SetCompatibleTextRenderingDefault(false);
        using var window = new MainWindow(arguments.FirstOrDefault());
        Application.Run(window);
    }
}
