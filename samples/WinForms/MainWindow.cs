namespace WarpFft.Spectrum;

/// <summary>The window with the settings, the plots and the timing. Everything slow runs on the thread pool.</summary>
internal sealed class MainWindow : Form
{
    private const string Title = "WarpFft spectrum";

    private readonly ComboBox _signals = CreateComboBox("Signal", 150);
    private readonly ComboBox _lengths = CreateComboBox("Frame", 80);
    private readonly ComboBox _devices = CreateComboBox("Device", 220);
    private readonly SpectrumView _view = new() { Dock = DockStyle.Fill };
    private readonly SpectrogramView _live = new() { Name = "Live", Dock = DockStyle.Bottom };
    private readonly CheckBox _microphone = new()
    {
        Name = "Microphone",
        Text = "&Microphone",
        AutoSize = true,
        Anchor = AnchorStyles.Left,
        Margin = new Padding(12, 0, 0, 0),
    };
    private readonly Label _status = new()
    {
        Name = "Status",
        Dock = DockStyle.Bottom,
        Height = 44,
        Padding = new Padding(8, 0, 8, 0),
        TextAlign = ContentAlignment.MiddleLeft,
        AutoEllipsis = true,
        UseMnemonic = false,
    };

    private readonly List<Device> _deviceChoices = [Device.Auto, Device.Cpu];
    private Task<Recording>? _recording;
    private Recording? _shown;
    private CancellationTokenSource? _cancellation;

    public MainWindow(string? path)
    {
        SuspendLayout();
        AutoScaleDimensions = new SizeF(96, 96);
        AutoScaleMode = AutoScaleMode.Dpi;
        Font = SystemFonts.MessageBoxFont;
        Text = Title;
        ClientSize = new Size(960, 640);
        MinimumSize = new Size(480, 320);

        var open = new Button { Text = "&Open WAV...", AutoSize = true };
        var bar = new FlowLayoutPanel { Dock = DockStyle.Top, AutoSize = true, Padding = new Padding(6) };
        bar.Controls.Add(open);
        foreach (ComboBox choice in new[] { _signals, _lengths, _devices })
        {
            bar.Controls.Add(new Label
            {
                Text = $"&{choice.Name}",
                AutoSize = true,
                Anchor = AnchorStyles.Left,
                Margin = new Padding(12, 0, 0, 0),
            });
            bar.Controls.Add(choice);
        }

        bar.Controls.Add(_microphone);
        Controls.AddRange([_view, _live, bar, _status]);
        _signals.Items.AddRange([.. Recording.Generators]);
        _lengths.Items.AddRange([1024, 4096, 16384, 48000, 65536]);
        _devices.Items.AddRange(["Automatic", "CPU"]);
        _lengths.SelectedItem = 16384;
        _devices.SelectedIndex = 0;
        ResumeLayout();

        open.Click += (_, _) => ChooseFile();
        _signals.SelectedIndexChanged += (_, _) => Generate();
        _lengths.SelectedIndexChanged += (_, _) => Analyse();
        _devices.SelectedIndexChanged += (_, _) => Analyse();
        _microphone.CheckedChanged += (_, _) => UpdateLiveView();
        Layout += (_, _) => _live.Height = ClientSize.Height * 2 / 5;
        FormClosed += (_, _) => _cancellation?.Cancel();
        Shown += (_, _) => Start(path);
    }

    private static ComboBox CreateComboBox(string name, int width) =>
        new() { Name = name, Width = width, DropDownStyle = ComboBoxStyle.DropDownList, Anchor = AnchorStyles.Left };

    private static string Describe(Analysis analysis) =>
        (analysis.Peak() is var (frequency, level) ? $"Peak: {frequency:F1} Hz at {level:F1} dB. " : "No peak. ")
        + $"{analysis.Frames:N0} transform{(analysis.Frames == 1 ? "" : "s")} of {analysis.Length:N0} points took "
        + $"{analysis.TransformTime.TotalMilliseconds:F2} ms on {analysis.Device}, "
        + $"after {analysis.PlanTime.TotalMilliseconds:F1} ms to plan.{Environment.NewLine}{analysis.Reason}";

    private async void Start(string? path)
    {
        if (path is null)
        {
            _signals.SelectedIndex = 0;
        }
        else
        {
            Open(path);
        }

        // The first use of Gpus starts the driver, which can take a second.
        try
        {
            (Device Gpu, string Name)[] gpus = await Task.Run(() =>
                Device.Gpus.Select(gpu => (gpu, $"{gpu}, {gpu.Info.Name}")).ToArray());
            _deviceChoices.AddRange(gpus.Select(found => found.Gpu));
            _devices.Items.AddRange([.. gpus.Select(found => found.Name)]);
        }
        catch (WarpFftException failure)
        {
            MessageBox.Show(this, failure.Message, Title, MessageBoxButtons.OK, MessageBoxIcon.Error);
        }
    }

    private void ChooseFile()
    {
        using var dialog = new OpenFileDialog { Filter = "WAV files|*.wav|All files|*.*" };
        if (dialog.ShowDialog(this) == DialogResult.OK)
        {
            Open(dialog.FileName);
        }
    }

    private void Open(string path)
    {
        _signals.SelectedIndex = -1;
        _recording = Task.Run(() => Recording.Open(path));
        Analyse();
    }

    private void Generate()
    {
        if (_signals.SelectedItem is string name)
        {
            _recording = Task.Run(() => Recording.Generate(name));
            Analyse();
        }
    }

    private void UpdateLiveView()
    {
        if (_microphone.Checked || _shown is not null)
        {
            _live.Follow(_microphone.Checked ? null : _shown, _deviceChoices[_devices.SelectedIndex]);
        }
    }

    /// <summary>
    /// Analyses the current recording. A newer request cancels this one, so a stale result is never shown.
    /// </summary>
    private async void Analyse()
    {
        if (_recording is null || _lengths.SelectedItem is not int length)
        {
            return;
        }

        _cancellation?.Cancel();
        CancellationToken cancellation = (_cancellation = new CancellationTokenSource()).Token;
        Device device = _deviceChoices[_devices.SelectedIndex];
        _status.Text = "Working...";
        try
        {
            Recording recording = await _recording;
            Analysis analysis = await Task.Run(() => new Analysis(recording, length, device, cancellation));
            cancellation.ThrowIfCancellationRequested();
            _view.Display(analysis);
            _shown = recording;
            UpdateLiveView();
            Text = $"{recording.Name} - {Title}";
            _status.Text = Describe(analysis);
        }
        catch (Exception failure)
        {
            // NAudio reports an invalid file with any of a dozen exception types.
            if (!cancellation.IsCancellationRequested)
            {
                _status.Text = $"That could not be analysed. {failure.Message}";
            }
        }
    }
}
