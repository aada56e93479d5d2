namespace WarpFft.Tests.Pipelines;

/// <summary>Compares seeded graphs with a naive evaluation of one node after another.</summary>
public class RandomGraphTests
{
    [Theory]
    [InlineData(TestDevice.Cpu, 1000)]
    [InlineData(TestDevice.MockGpu, 200)]
    [InlineData(TestDevice.Gpu, 200)]
    public void RandomGraphsAgreeWithTheirDefinitions(TestDevice testDevice, int count) =>
        testDevice.Run(device => Assert.All(Enumerable.Range(0, count), seed => Check(device, seed)));

    [Fact]
    [Trait("Sanitize", "yes")]
    public void SomeMoreGraphsAgreeOnAGpu()
    {
        Device gpu = Target.Gpu.GetDevice();
        Assert.All(Enumerable.Range(1000, 20), seed => Check(gpu, seed));
    }

    /// <summary>An odd seed runs on buffers, and an output replaces the first input wherever it can.</summary>
    private static void Check(Device device, int seed)
    {
        var graph = new RandomGraph(seed);
        var random = new Random(seed);
        NaiveArray first = graph.Inputs[0].Input;
        NaiveArray inPlace =
            graph.Nodes.Last(node => node.Elements == first.Elements && node.Items[0].Length == first.Items[0].Length);
        NaiveArray[] outputs = [inPlace, graph.Nodes[^1], graph.Nodes[random.Next(graph.Nodes.Count)]];
        NaiveArray? summed = graph.Nodes.LastOrDefault(node => node.Elements.IsFloating);
        ArrayNode[] nodes = [.. outputs.Select(output => output.Node)];
        if (summed is not null)
        {
            nodes = [.. nodes, summed.Node.SumItems()];
            Complex[] total = summed.Items.Aggregate((a, b) => [.. a.Zip(b, Complex.Add)]);
            outputs = [.. outputs, new NaiveArray(summed.Node, [total], 2 * graph.Items * summed.Error)];
        }

        Array[] results =
        [
            graph.Inputs[0].Array,
            .. outputs[1..].Select(output =>
                output.Elements.ToArray(new Complex[output.Items.Sum(item => item.Length)])),
        ];
        (Elements, Array)[] arrays =
        [
            .. graph.Inputs.Select(input => (input.Input.Elements, input.Array)),
            .. outputs.Zip(results, (output, result) => (output.Elements, result)),
        ];
        using Pipeline pipeline = graph.Builder.Build(nodes, new ExecutionOptions { Device = device });
        Run(pipeline, arrays, seed % 2 == 1 ? device : null);

        foreach ((NaiveArray output, Array result) in outputs.Zip(results))
        {
            IEnumerable<Complex> expected = output.Items.SelectMany(item => item);
            double error = expected.Zip(output.Elements.FromArray(result), (a, b) => (a - b).Magnitude)
                .Aggregate(Math.Max);
            Assert.True(
                error <= output.Error, $"{output.Node} is off by {error}, not {output.Error}: {pipeline.Recipe}");
        }
    }

    /// <summary>Runs on the arrays themselves or, with a device, on one buffer for each distinct array.</summary>
    private static void Run(Pipeline pipeline, (Elements Elements, Array Array)[] arrays, Device? device)
    {
        var list = new PipelineArrays();
        if (device is null)
        {
            Array.ForEach(arrays, each => each.Elements.Add(list, each.Array));
            pipeline.Run(list);
            return;
        }

        var uploads =
            arrays.Distinct().ToDictionary(each => each.Array, each => each.Elements.Upload(device, each.Array));
        Array.ForEach(arrays, each => uploads[each.Array].Add(list));
        pipeline.Run(list);
        foreach ((IDisposable buffer, _, Action download) in uploads.Values)
        {
            download();
            buffer.Dispose();
        }
    }
}
