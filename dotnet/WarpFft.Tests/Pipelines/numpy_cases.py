"""Prints numpy-cases.jsonl: named input arrays, and NumPy's or SciPy's result for each operation."""

import json
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import scipy.fft

Array = np.ndarray[Any, Any]
Operation = Callable[..., Array]

INF = np.inf
NAN = np.nan
REALS = ["float32", "float64"]
COMPLEXES = ["complex64", "complex128"]
PAD_MODES = {"Zero": "constant", "Edge": "edge", "Reflect": "reflect", "Symmetric": "symmetric", "Wrap": "wrap"}
INTEGERS = {"byte": "uint8", "sbyte": "int8", "short": "int16", "ushort": "uint16", "int": "int32"}


def one_item(values: list[Any]) -> Array:
    return np.array([values])


def sources() -> dict[str, Array]:
    """Each array's first axis counts its items."""
    random = np.random.default_rng(1)
    magnitudes = [0, 1e-320, 1e-42, 1e-30, 1e-9, 0.3, 0.5, 1, 1.0001, 1.5, 2.5, np.pi, 10, 80, 100, 127.5, 700, 1000]
    magnitudes += [32767.5, 65519, 65520, 1e7, 3e9, 1e15, 1e22, 1e30, 3e38, 1e100, 1e200, 1e308, INF]
    magnitudes += [3e-8, 6.1e-5, 1 + 2**-11 + 2**-40]
    few = [0.0, -0.0, 0.5, 1, -1, 2, -2.5, 3, -3, 1e20, 1e-20, INF, -INF, NAN]
    parts = [0.0, -0.0, 1e-25, 0.5, -3, 1e25, INF, -INF, NAN]
    points = [0, 1, -2 + 0.5j, 0.3 - 4j, 3j, 1e-12 + 1e-12j, complex(INF, 1), complex(NAN, 0)]
    whole = [0, 1, -1, 2, 7, -7, 300, -40000, 70000, 2**31 - 1, -(2**31)]

    def pairs(name: str, values: list[Any]) -> dict[str, Array]:
        left, right = zip(*product(values, values), strict=True)
        return {f"{name}-left": one_item(left), f"{name}-right": one_item(right)}

    def noise(*dimensions: int) -> Array:
        return np.round(random.normal(size=(2, *dimensions)) + 1j * random.normal(size=(2, *dimensions)), 2)

    ties = np.round(random.normal(size=(2, 3, 70)))
    ties[0, 1, [20, 50]] = NAN
    ties[1, 2, [3, 69]] = [INF, -INF]
    return {
        "specials": one_item([*magnitudes, *(-float(x) for x in magnitudes), NAN]),
        "complex-specials": one_item([complex(x, y) for x, y in product(parts, parts)]),
        "whole": one_item(whole),
        **pairs("real", few),
        **pairs("complex", points),
        **pairs("whole", whole),
        "cube": noise(3, 4, 5),
        "row": noise(5),
        "levels": np.array([[-INF, -INF, 1, 2, INF], [INF, -INF, NAN, 2, 3]]),
        "halves": np.array([np.arange(-1.5, 6, 0.5)] * 2),
        "matrix": noise(5, 2),
        "long": noise(2, 67),
        "ties": ties,
        "indices": random.integers(-2, 7, size=(2, 4, 3)),
        "positions": np.array([[-13.25, -5, -1, -0.5, 0, 0.25, 2], [3.75, 4, 4.5, 5, 9.5, 12, 1e10]]),
    }


def saturate(x: Array, name: str) -> Array:
    limits = np.iinfo(name)
    return np.clip(np.rint(np.nan_to_num(x.astype("float64"), nan=0)), limits.min, limits.max).astype(name)


def overlap_add(x: Array, hop: int) -> Array:
    frames, length = x.shape[-2:]
    result = np.zeros((*x.shape[:-2], (frames - 1) * hop + length), x.dtype)
    for frame in range(frames):
        result[..., frame * hop : frame * hop + length] += x[..., frame, :]
    return result


def interpolate(x: Array, positions: Array, mode: str) -> Array:
    """The last position is a multiple of every period, and beyond every end."""
    margin = 40
    extended = np.pad(x, margin, mode)
    return np.interp(np.minimum(positions, margin), np.arange(-margin, len(x) + margin), extended).astype(x.dtype)


def index_over(extreme: Operation, x: Array) -> Array:
    """Over the first and the last of three axes."""
    return extreme(x.transpose(1, 0, 2).reshape(x.shape[1], -1), axis=1).reshape(1, -1, 1).astype("int32")


def take(x: Array, indices: Array) -> Array:
    return np.take_along_axis(x, np.clip(indices, 0, x.shape[-1] - 1)[None], -1)


def from_parts(real: Array, imaginary: Array) -> Array:
    return np.stack([real, imaginary], axis=-1).view(np.result_type(real, 1j))[..., 0]


UNARY: dict[str, Operation] = {
    "Negate": np.negative,
    "Abs": np.abs,
    "AbsSquared": lambda x: x.real**2 + x.imag**2,
    "Sqrt": np.sqrt,
    "Exp": np.exp,
    "Log": np.log,
    "Log10": np.log10,
    "Sin": np.sin,
    "Cos": np.cos,
    "Real": np.real,
    "Imaginary": np.imag,
    "Phase": np.angle,
    "Conjugate": np.conj,
    "Square": lambda x: x * x,
}
CASTS: dict[str, Operation] = {
    **{f"Cast-{name}": lambda x, kind=kind: saturate(x, kind) for name, kind in INTEGERS.items()},
    "Cast-Half": lambda x: x.astype("float16"),
    "Cast-float": lambda x: x.astype("float32"),
    "Cast-double": lambda x: x.astype("float64"),
    "Cast-ComplexF": lambda x: x.astype("complex64"),
}
ARITHMETIC: dict[str, Operation] = {"Add": np.add, "Subtract": np.subtract, "Multiply": np.multiply, "Equal": np.equal}
ORDERED: dict[str, Operation] = {
    "Minimum": np.minimum,
    "Maximum": np.maximum,
    "Less": np.less,
    "LessOrEqual": np.less_equal,
    "Greater": np.greater,
    "GreaterOrEqual": np.greater_equal,
    "Clamp": lambda x, y: np.clip(x, y, x.dtype.type(2)),
    "Where": lambda x, y: np.where(((x < y) | (x > 2)) & ~(y == 1), x, y.dtype.type(7)),
}
DIVISIONS: dict[str, Operation] = {"Divide": np.divide, "Pow": np.power}
VIEWS: dict[str, Operation] = {
    "Reshape": lambda x: x.reshape(2, -1, 3).transpose(1, 0, 2),
    "Transpose": lambda x: x.transpose(2, 0, 1),
    "Slice": lambda x: x[:, 1:4:2, 4:0:-3],
    "Flip": lambda x: np.flip(x, (0, 2)),
    **{
        f"Pad-{name}": lambda x, mode=mode: np.pad(x[:1], [(1, 1), (0, 0), (11, 9)], mode)
        for name, mode in PAD_MODES.items()
    },
    "Roll": lambda x: np.roll(x, -7, 2),
    "Shift": lambda x: np.fft.fftshift(x, (1, 2)),
    "InverseShift": lambda x: np.fft.ifftshift(x, (1, 2)),
    "Frames": lambda x: np.lib.stride_tricks.sliding_window_view(x, 2, -1)[..., ::2, :],
    "Concatenate": lambda x: np.concatenate([x, x[:, :1], -x], 1),
}
SUMS: dict[str, Operation] = {
    "Sum": lambda x: x.sum((0, 2), keepdims=True),
    "Mean": lambda x: x - x.mean(1, keepdims=True),
    "OverlapAdd": lambda x: overlap_add(x, 2),
    "OverlapAdd-gaps": lambda x: overlap_add(x, 7),
    "Forward": lambda x: scipy.fft.fftn(x, axes=(0, 2)),
    "Inverse": lambda x: scipy.fft.ifftn(x, axes=(1,)),
    "InverseReal": lambda x: scipy.fft.irfftn(x, (3, 7), axes=(0, 2)),
    "InverseReal-padded": lambda x: scipy.fft.irfft(x, 10, axis=1),
}
REAL_TRANSFORMS: dict[str, Operation] = {
    "ForwardReal": lambda x: scipy.fft.rfftn(x, axes=(2, 1)),
    **{
        f"{name}-{kind}": lambda x, kind=kind, transform=transform: transform(x, kind, axes=(0, 2))
        for kind in range(1, 5)
        for name, transform in {
            "Dct": scipy.fft.dctn,
            "InverseDct": scipy.fft.idctn,
            "Dst": scipy.fft.dstn,
            "InverseDst": scipy.fft.idstn,
        }.items()
    },
}
EXTREMES: dict[str, Operation] = {
    "Max": lambda x: x.max(-1, keepdims=True),
    "Min": lambda x: x.min(-1, keepdims=True),
    "ArgMax": lambda x: x.argmax(-1, keepdims=True).astype("int32"),
    "ArgMin": lambda x: x.argmin(-1, keepdims=True).astype("int32"),
}


def groups() -> Iterator[tuple[dict[str, Operation], list[tuple[str, str]], bool]]:
    """Operations, their inputs with the type of each, and whether each element is checked against its own size."""
    for real, complex_type in zip(REALS, COMPLEXES, strict=True):
        yield {**UNARY, **CASTS, "Floor": np.floor}, [("specials", real)], True
        yield UNARY, [("complex-specials", complex_type)], True
        made: dict[str, Operation] = {
            "FromParts": from_parts,
            "Polar": lambda r, a: from_parts(r * np.cos(a), r * np.sin(a)),
        }
        yield {**ARITHMETIC, **ORDERED, **DIVISIONS, **made}, [("real-left", real), ("real-right", real)], True
        for left, right in [(complex_type, complex_type), (complex_type, real), (real, complex_type)]:
            yield {**ARITHMETIC, **DIVISIONS}, [("complex-left", left), ("complex-right", right)], True
        yield REAL_TRANSFORMS, [("cube", real)], False
        yield {"Interpolate-Edge": partial(interpolate, mode="edge")}, [("levels", real), ("halves", real)], True
        yield EXTREMES, [("ties", real)], True
        yield {"ArgMax-apart": lambda x: index_over(np.argmax, x)}, [("cube", real)], True
        for kind in [real, complex_type]:
            yield SUMS, [("cube", kind)], False
            yield {"Sum-long": lambda x: x.sum(-1, keepdims=True)}, [("long", kind)], False
            yield {"MatMul": np.matmul}, [("cube", kind), ("matrix", real)], False
            for name, mode in PAD_MODES.items():
                inputs = [("row", kind), ("positions", real)]
                yield {f"Interpolate-{name}": partial(interpolate, mode=mode)}, inputs, False
    yield VIEWS, [("cube", "float32")], True
    yield {"Take": take}, [("cube", "complex64"), ("indices", "int32")], True
    yield {**CASTS, "Negate": np.negative, "Abs": np.abs}, [("whole", "int32")], True
    for narrow in ["uint8", "int8", "int16", "uint16"]:
        yield {name: CASTS[name] for name in ["Cast-int", "Cast-float", "Cast-sbyte"]}, [("whole", narrow)], True
    yield {name: CASTS[name] for name in ["Cast-double", "Cast-short"]}, [("specials", "float16")], True
    whole: dict[str, Operation] = {"Divide": np.floor_divide, "Remainder": np.remainder}
    yield {**ARITHMETIC, **ORDERED, **whole}, [("whole-left", "int32"), ("whole-right", "int32")], True


def encode(x: Array) -> dict[str, Any]:
    """The values are separated by spaces, with as many digits as their type needs. A complex value is its two parts."""
    parts = np.stack([x.real, x.imag], axis=-1) if np.iscomplexobj(x) else x
    numbers = parts.astype("float64") if x.dtype == "float16" else parts.astype("int8") if x.dtype == bool else parts
    values = " ".join(str(number).removesuffix(".0") for number in numbers.ravel())
    return {"type": x.dtype.name, "dimensions": x.shape[1:], "values": values}


def main() -> None:
    np.seterr(all="ignore")
    arrays = sources()
    printed = set()
    for operations, inputs, is_elementwise in groups():
        names = [f"{name}:{kind}" for name, kind in inputs]
        typed = [(arrays[name] if "complex" in kind else arrays[name].real).astype(kind) for name, kind in inputs]
        for name, array in zip(names, typed, strict=True):
            if name not in printed:
                printed.add(name)
                print(json.dumps({"name": name, **encode(array)}))
        for name, operation in operations.items():
            result = np.stack([operation(*item) for item in zip(*typed, strict=True)])
            print(json.dumps({"name": name, "inputs": names, "isElementwise": is_elementwise, **encode(result)}))


if __name__ == "__main__":
    main()
