namespace WarpFft.Tests.Support;

/// <summary>The device that a test runs on, for tests that the mock driver can run too.</summary>
public enum TestDevice
{
    Cpu,

    /// <summary>GPU 0 of the mock driver, in a child process.</summary>
    MockGpu,

    /// <summary>The first real GPU. The test is skipped if there is none.</summary>
    Gpu,
}

internal static class TestDevices
{
    public static TheoryData<TestDevice> All => new(Enum.GetValues<TestDevice>());

    public static TheoryData<TestDevice> Gpus => new(TestDevice.MockGpu, TestDevice.Gpu);

    /// <summary>Runs a test's body on the device. A child process runs only the mock's row of a theory.</summary>
    public static void Run(this TestDevice testDevice, Action<Device> body)
    {
        if (testDevice == TestDevice.MockGpu)
        {
            MockDriver.Run(_ => body(Device.Gpu(0)));
        }
        else if (!ChildProcess.IsChild)
        {
            body(testDevice == TestDevice.Cpu ? Device.Cpu : Target.Gpu.GetDevice());
        }
    }
}
