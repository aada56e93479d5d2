using System.Reflection;

// With "shadow", the program runs as IIS runs a site: its folder is the private bin path of the application base above
// it, and its assemblies are shadow-copied to the folder that the second argument names.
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
