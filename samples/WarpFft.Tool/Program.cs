using System.Text;
using WarpFft.Tool;

using var results = new StreamWriter(Console.OpenStandardOutput(), new UTF8Encoding(false), bufferSize: 1 << 16);
return Cli.Run(args, new Terminal(results, Console.Error));
