using WarpFft.Spectrum;

namespace WarpFft.Consumers;

internal static class Program
{
    /// <summary>
    /// Drives the sample's window: opens the given file and prints the status, does the same for a generated signal on
    /// the CPU, and waits for the live spectrogram.
    /// </summary>
    [STAThread]
    private static void Main(string[] arguments)
    {
        Application.EnableVisualStyles();
        using var window = new MainWindow(arguments[0]);
        window.Shown += async (_, _) =>
        {
            Console.WriteLine($"File: {await Status(window)}");
            Find<ComboBox>(window, "Signal").SelectedItem = "FM tone";
            Find<ComboBox>(window, "Frame").SelectedItem = 48000;
            Find<ComboBox>(window, "Device").SelectedItem = "CPU";
            Find<ComboBox>(window, "Signal").SelectedItem = "Square wave";

            // If the analysis ran on the UI thread, it would have finished by now.
            Console.WriteLine($"Meanwhile: {Find<Label>(window, "Status").Text}");
            Console.WriteLine($"Generated: {await Status(window)}");
            SpectrogramView live = Find<SpectrogramView>(window, "Live");
            while (live is { Frames: < 20, Text: "" })
            {
                await Task.Delay(20);
            }

            Console.WriteLine($"Live: {(live.Text is "" ? "running" : live.Text)}");
            window.Refresh();
            window.Close();
        };
        Application.ThreadException += (_, fault) =>
        {
            Console.WriteLine(fault.Exception);
            Environment.Exit(1);
        };
        Application.Run(window);
    }

    private static T Find<T>(Form window, string name) =>
        window.Controls.Find(name, searchAllChildren: true).OfType<T>().Single();

    private static async Task<string> Status(Form window)
    {
        Label status = Find<Label>(window, "Status");
        while (status.Text is "" or "Working...")
        {
            await Task.Delay(20);
        }

        return status.Text;
    }
}
