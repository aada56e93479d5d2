return WarpFft.Consumers.Check.Run();
