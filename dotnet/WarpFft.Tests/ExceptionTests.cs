namespace WarpFft.Tests;

public class ExceptionTests
{
    /// <summary>Callers throw our exceptions from their test doubles, and wrap other failures in them.</summary>
    [Fact]
    public void EveryExceptionHasTheStandardConstructors()
    {
        Type[] types =
            [.. typeof(Fft).Assembly.GetExportedTypes().Where(type => type.IsSubclassOf(typeof(WarpFftException)))];
        Assert.Contains(typeof(DriverException), types);
        var cause = new IOException("The cause.");
        Assert.All(types, type =>
        {
            Assert.Contains(type.Name, Create(type).Message);
            Assert.Equal("The message.", Create(type, "The message.").Message);
            Exception wrapper = Create(type, "The message.", cause);
            Assert.Equal(("The message.", cause), (wrapper.Message, wrapper.InnerException));
        });
    }

    private static Exception Create(Type type, params object[] arguments) =>
        (Exception)Activator.CreateInstance(type, arguments)!;
}
