using System.Text;
using System.Text.Json.Nodes;

namespace WarpFft.Tests.Tool;

public class SolveCommandTests : ToolTest
{
    private const string Banner = "%%MatrixMarket matrix ";

    /// <summary>Matrices, each with its product with the vector (1, 2).</summary>
    public static TheoryData<string, string> Systems => new()
    {
        { $"{Banner}array real general\n% by columns\n2 2\n0\n4\n2\n1\n", "4\n6\n" },
        { $"{Banner}array real symmetric\n2 2\n1\n3\n5.0D-1\n", "7,4\n" },
        {
            $"{Banner}coordinate integer general\r\n\r\n2 2 3\r\n1 2 2\r\n2 1 4\r\n2 2 1\r\n",
            $"{Banner}array real general\n2 1\n4\n6\n"
        },
        { $"{Banner}coordinate real symmetric\n2 2 2\n2 1 3\n2 2 1\n", "b\n6\n5\n" },
        { $"{Banner}Coordinate Pattern Skew-Symmetric\n2 2 1\n2 1\n", "-2\n1\n" },
        { "x;y\n0,5;2\n4;1\n", "4.5\n6\n" },
    };

    [Theory]
    [MemberData(nameof(Systems))]
    public void EveryMatrixFormatIsSolved(string matrix, string rightHandSide) =>
        Assert.Equal([1, 2], Numbers(Json("solve", Text(matrix, "a.mtx"), Text(rightHandSide))["values"]));

    [Fact]
    public void TheSolutionHasTheShapeOfTheRightHandSides()
    {
        string matrix = Npy([2, 2], [2, 0, 0, 4]);
        Assert.Equal("[[1,2],[3,4]]", Json("solve", matrix, Npy([2, 2], [2, 4, 12, 16]))["values"]!.ToJsonString());
        Assert.Equal("[[1],[3]]", Json("solve", matrix, Npy([2, 1], [2, 12]))["values"]!.ToJsonString());
        Assert.Equal("[1,3]", Json("solve", matrix, Text("2\n12\n"))["values"]!.ToJsonString());
    }

    [Theory]
    [MemberData(nameof(Targets.Devices), MemberType = typeof(Targets))]
    public void APublishedMatrixSolvesAndItsResidualIsPrinted(Target target)
    {
        string path = SharedData.File("mtx/west0067.mtx");
        string rowSums = Npy([67], [.. Load(path).Numbers.Chunk(67).Select(row => row.Sum())]);
        JsonNode json = Json("solve", path, rowSums, "--device", $"{target.GetDevice()}");
        Assert.All(Numbers(json["values"]), value => Assert.Equal(1, value, 1e-12));
        Assert.InRange((double)json["backwardError"]!, double.Epsilon, 67 * Math.ScaleB(1, -53));
        Assert.Matches(@"residual \|A X - B\|: \S+E-1\d", Run("solve", path, rowSums).Messages);
    }

    [Fact]
    public void ASingularSystemOfABatchIsNamedAndTheRestAreSolved()
    {
        JsonNode json = Json("solve", Npy([3, 1, 2], [2, 6, 0, 1, 4, 2]));
        Assert.Equal([3, double.NaN, 0.5], Numbers(json["values"]));
        Assert.Equal("""[{"index":1,"status":"singular"}]""", json["failures"]!.ToJsonString());
    }

    [Fact]
    public void TheWorstConditionAmongTheSolvedSystemsIsReported()
    {
        // [[1, 1], [1, 1.5]] has a 1-norm of 2.5, and its inverse, [[3, -2], [-2, 2]], has one of 5.
        string batch = Npy([3, 2, 3], [1, 0, 1, 0, 1, 1, 1, 1, 2, 1, 1.5, 2.5, 1, 1, 0, 1, 1, 1]);
        Assert.Equal(1 / 12.5, (double)Json("solve", batch)["reciprocalCondition"]!, 1e-15);
        Assert.Contains("reciprocal condition number 0.08", Run("solve", batch).Messages);
    }

    [Fact]
    public void ASystemThatRoundingMakesLookSolvableIsRejected() => Assert.Contains(
        "singular in double precision: its reciprocal condition number is",
        RunError("solve", Text("3,0,0,0\n-9,1,3,0\n-3,1,3,1\n")));

    [Theory]
    [InlineData("1 2\n2 4\n", "is singular")]
    [InlineData("1 2 3\n4 5 6\n", "A is 2 x 3 and B is 2 x 1")]
    [InlineData("1 0 0\n0 1 0\n0 0 1\n", "A is 3 x 3 and B is 2 x 1")]
    [InlineData($"{Banner}coordinate complex general\n1 1 1\n1 1 1 0\n", "or pattern")]
    [InlineData($"{Banner}coordinate real general\n2 2 9\n1 1 1\n", "promises 9 entries, and 1 are present")]
    [InlineData($"{Banner}coordinate real general\n2 2 1\n3 1 1\n", "Line 3 has 3 where")]
    [InlineData($"{Banner}array real general\n20000 20000\n1\n", "promises 400000000 entries")]
    [InlineData($"{Banner}coordinate real general\n90000 90000 1\n1 1 1\n", "the limit is 536870912")]
    public void AnInvalidSystemIsRejectedWithItsCause(string matrix, string cause) =>
        Assert.Contains(cause, RunError("solve", Text(matrix, "a.mtx"), Text("1\n2\n")));

    [Theory]
    [MemberData(nameof(Systems))]
    public void ADamagedMatrixIsSolvedOrRejectedAndNothingElse(string matrix, string rightHandSide)
    {
        string path = Text(rightHandSide);
        Assert.All(Mutations.Of(Encoding.UTF8.GetBytes(matrix), new Random(9), 400), damaged =>
            Assert.DoesNotMatch(Mutations.FrameworkErrors, Pipe(damaged, "solve", "-", path).Messages));
    }
}
