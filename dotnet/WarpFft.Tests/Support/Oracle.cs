namespace WarpFft.Tests.Support;

/// <summary>
/// A reference DFT of one length, accurate to at least 80 bits, by Bluestein's algorithm.
/// With c[n] = exp(-pi i n^2 / N), X[k] = c[k] sum x[n] c[n] conj c[k - n]: a convolution, computed with radix-2 FFTs.
/// </summary>
internal sealed class Oracle
{
    private readonly int _length;
    private readonly ComplexDoubleDouble[] _chirp;
    private readonly ComplexDoubleDouble[] _twiddles;
    private readonly ComplexDoubleDouble[] _filter;

    public Oracle(int length)
    {
        _length = length;
        ComplexDoubleDouble[] halfSteps = ComplexDoubleDouble.HalfStepRoots(length);
        _chirp = [.. Enumerable.Range(0, length).Select(n => halfSteps[(long)n * n % (2 * length)])];
        int padded = (int)BitOperations.RoundUpToPowerOf2((uint)(2 * length));
        _twiddles = ComplexDoubleDouble.HalfStepRoots(padded / 2);
        _filter = new ComplexDoubleDouble[padded];
        for (int n = 0; n < length; n++)
        {
            _filter[n] = _filter[(padded - n) % padded] = _chirp[n].Conjugate;
        }

        RadixTwo(_filter);
    }

    /// <summary>
    /// The relative L2 error of <paramref name="output"/> as the transform of the rows in <paramref name="input"/>.
    /// </summary>
    public double Error(Kind kind, bool isInverse, double[] input, double[] output)
    {
        DoubleDouble[] exact =
            [.. input.Chunk(kind.ScalarCount(_length, isInverse)).SelectMany(row => Transform(kind, isInverse, row))];
        Assert.Equal(exact.Length, output.Length);
        double error =
            exact.Zip(output, (reference, value) => Math.Pow((reference + new DoubleDouble(-value)).High, 2)).Sum();
        return Math.Sqrt(error / exact.Sum(reference => reference.High * reference.High));
    }

    public ComplexDoubleDouble[] Forward(ComplexDoubleDouble[] points)
    {
        var work = new ComplexDoubleDouble[_filter.Length];
        for (int n = 0; n < _length; n++)
        {
            work[n] = points[n] * _chirp[n];
        }

        RadixTwo(work);
        for (int k = 0; k < work.Length; k++)
        {
            work[k] = (work[k] * _filter[k]).Conjugate;
        }

        RadixTwo(work);
        return
        [
            .. _chirp.Select((chirp, k) =>
                work[k].Conjugate * chirp * new ComplexDoubleDouble(new DoubleDouble(1.0 / work.Length))),
        ];
    }

    /// <summary>
    /// Transforms one row with the backward norm. A real inverse ignores the imaginary parts at DC and Nyquist.
    /// </summary>
    private IEnumerable<DoubleDouble> Transform(Kind kind, bool isInverse, double[] row)
    {
        ComplexDoubleDouble Pair(int k) => new(new DoubleDouble(row[2 * k]), new DoubleDouble(row[(2 * k) + 1]));
        ComplexDoubleDouble Point(int k) =>
            !kind.IsReal() ? Pair(k)
            : !isInverse ? new ComplexDoubleDouble(new DoubleDouble(row[k]))
            : 2 * k % _length == 0 ? new ComplexDoubleDouble(Pair(k).Real)
            : 2 * k < _length ? Pair(k) : Pair(_length - k).Conjugate;

        ComplexDoubleDouble[] result = Forward([.. Enumerable.Range(0, _length).Select(Point)]);
        if (isInverse)
        {
            result.AsSpan(1).Reverse();
        }

        IEnumerable<DoubleDouble> scalars = kind.IsReal() && isInverse
            ? result.Select(value => value.Real)
            : result.SelectMany(value => new[] { value.Real, value.Imaginary });
        return scalars.Take(kind.ScalarCount(_length, !isInverse)).Select(scalar => scalar / (isInverse ? _length : 1));
    }

    private void RadixTwo(ComplexDoubleDouble[] values)
    {
        ComplexDoubleDouble[] from = values;
        ComplexDoubleDouble[] to = new ComplexDoubleDouble[values.Length];
        int half = values.Length / 2;
        for (int span = 1; span <= half; span *= 2)
        {
            for (int j = 0; j < half; j++)
            {
                int k = j & (span - 1);
                ComplexDoubleDouble twiddled = from[j + half] * _twiddles[k * (half / span)];
                to[(2 * j) - k] = from[j] + twiddled;
                to[(2 * j) - k + span] = from[j] + -twiddled;
            }

            (from, to) = (to, from);
        }

        from.CopyTo(values, 0);
    }
}
