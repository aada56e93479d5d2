namespace WarpFft.Tool.Data;

/// <summary>A rectangular part of an array, whose axes before the last are flattened into rows.</summary>
/// <param name="FirstRow">The index of the tile's first row.</param>
/// <param name="Rows">The number of rows in the tile.</param>
/// <param name="Start">The index, along the last axis, of the first value in each row.</param>
/// <param name="Length">The number of values in each row of the tile.</param>
internal readonly record struct Tile(long FirstRow, int Rows, long Start, int Length);

/// <summary>Copies a tile's rows to the destination, contiguously. A complex value is two adjacent numbers.</summary>
internal delegate void TileReader(Tile tile, Span<double> destination);
