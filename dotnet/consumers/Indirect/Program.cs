using System.Reflection;

// With "shadow", the program runs as IIS runs a site: its folder is the private path of a base above it, and its
// assemblies are loaded from copies in the folder given.
if (args.FirstOrDefault() == "shadow")
{
    string program = Assembly.GetExecutingAssembly().Location;
    string folder = Path.GetDirectoryName(program);
    var setup = new AppDomainSetup
    {
        ApplicationName = "site",
        ApplicationBase = Path.GetDirectoryName(folder),
        PrivateBinPath = Path.GetFileName(folder),
        ShadowCopyFiles = "true",
        CachePath = args[1],
    };
    return AppDomain.CreateDomain("site", null, setup).ExecuteAssembly(program);
}

Console.WriteLine($"Assembly: {typeof(WarpFft.Fft).Assembly.Location}");
return WarpFft.Consumers.Check.Run();
