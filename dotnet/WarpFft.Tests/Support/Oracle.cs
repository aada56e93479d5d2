namespace WarpFft.Tests.Support;

/// <summary>
/// The transforms of one length in at least 80 bits. With c[n] = exp(-pi i n^2 / N), the definition is
/// X[k] = c[k] sum x[n] c[n] conj c[k - n]: a convolution, done here with radix-2 transforms.
/// </summary>
internal sealed class Oracle
{
    private readonly int _length;
    private readonly WideComplex[] _chirp;
    private readonly WideComplex[] _roots;
    private readonly WideComplex[] _filter;

    public Oracle(int length)
    {
        _length = length;
        WideComplex[] halfSteps = WideComplex.HalfStepRoots(length);
        _chirp = [.. Enumerable.Range(0, length).Select(n => halfSteps[(long)n * n % (2 * length)])];
        int padded = (int)BitOperations.RoundUpToPowerOf2((uint)(2 * length));
        _roots = WideComplex.HalfStepRoots(padded / 2);
        _filter = new WideComplex[padded];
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
        Wide[] exact =
            [.. input.Chunk(kind.Numbers(_length, isInverse)).SelectMany(row => Transform(kind, isInverse, row))];
        Assert.Equal(exact.Length, output.Length);
        double error = exact.Zip(output, (right, value) => Math.Pow((right + new Wide(-value)).High, 2)).Sum();
        return Math.Sqrt(error / exact.Sum(right => right.High * right.High));
    }

    public WideComplex[] Forward(WideComplex[] points)
    {
        var work = new WideComplex[_filter.Length];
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
            .. _chirp.Select((chirp, k) => work[k].Conjugate * chirp * new WideComplex(new Wide(1.0 / work.Length))),
        ];
    }

    /// <summary>One row, with the backward norm. The imaginary parts at zero and Nyquist are ignored.</summary>
    private IEnumerable<Wide> Transform(Kind kind, bool isInverse, double[] row)
    {
        WideComplex Pair(int k) => new(new Wide(row[2 * k]), new Wide(row[(2 * k) + 1]));
        WideComplex Point(int k) =>
            !kind.IsReal() ? Pair(k)
            : !isInverse ? new WideComplex(new Wide(row[k]))
            : 2 * k % _length == 0 ? new WideComplex(Pair(k).Real)
            : 2 * k < _length ? Pair(k) : Pair(_length - k).Conjugate;

        WideComplex[] result = Forward([.. Enumerable.Range(0, _length).Select(Point)]);
        if (isInverse)
        {
            result.AsSpan(1).Reverse();
        }

        IEnumerable<Wide> numbers = kind.IsReal() && isInverse
            ? result.Select(value => value.Real)
            : result.SelectMany(value => new[] { value.Real, value.Imaginary });
        return numbers.Take(kind.Numbers(_length, !isInverse)).Select(number => number / (isInverse ? _length : 1));
    }

    private void RadixTwo(WideComplex[] values)
    {
        WideComplex[] from = values;
        WideComplex[] to = new WideComplex[values.Length];
        int half = values.Length / 2;
        for (int span = 1; span <= half; span *= 2)
        {
            for (int j = 0; j < half; j++)
            {
                int k = j & (span - 1);
                WideComplex turned = from[j + half] * _roots[k * (half / span)];
                to[(2 * j) - k] = from[j] + turned;
                to[(2 * j) - k + span] = from[j] + -turned;
            }

            (from, to) = (to, from);
        }

        from.CopyTo(values, 0);
    }
}
