"""Prints scipy-cases.jsonl: operations on seeded noise, each with a fingerprint of SciPy's result."""

import json
import math
import random
from collections.abc import Iterator
from typing import Any

import numpy as np
import scipy
from scipy import signal
from Support.fingerprints import Array, fingerprint, noise

Case = dict[str, Any]

WINDOWS = [["boxcar"], ["hann"], ["hamming"], ["blackman"], ["blackmanharris"], ["flattop"], ["bartlett"]]
WINDOWS += [["tukey", 0.3], ["kaiser", 8.6], ["gaussian", 7.5]]
FRAMED = ["stft", "istft", "power", "magnitude", "decibels", "complex", "welch", "csd", "coherence"]
MODES = ["full", "same", "valid", "circular"]


def values(shape: list[int], is_complex: bool, seed: int) -> Array:
    numbers = noise(math.prod(shape) * (1 + is_complex), seed)
    return (numbers.view(complex) if is_complex else numbers).reshape(shape)


def window(case: Case, length: int) -> Array:
    name, *parameters = case["window"]
    if name == "own":
        return noise(length, 4) + 0.5
    return signal.get_window((name, *parameters), length, fftbins=not case.get("symmetric", False))


def spectral(case: Case, x: Array) -> tuple[Array, Array, Array]:
    """The values, frequencies and times. An option that the case lacks has SciPy's default."""
    operation, is_complex = case["operation"], case["complex"]
    names = {"rate": "fs", "segment": "nperseg", "overlap": "noverlap", "transform": "nfft", "scaling": "scaling"}
    options = {theirs: case[ours] for ours, theirs in names.items() if ours in case}
    if "window" in case:
        options["window"] = window(case, case.get("segment", case["length"]))
    if "detrend" in case:
        options["detrend"] = "constant" if case["detrend"] else False
    if operation in ("stft", "istft") and options.get("scaling") == "density":
        options["scaling"] = "psd"
    sides, none = {"return_onesided": not is_complex}, np.zeros(0)
    match operation:
        case "stft":
            f, t, z = signal.stft(x, **options, **sides)
            return z.swapaxes(1, 2), f, t
        case "istft":
            channels, bins, frames = signal.stft(x, **options, **sides)[2].shape
            z = values([channels, frames, bins], True, 1).swapaxes(1, 2)
            options.setdefault("nperseg", 256)
            return signal.istft(z, **options, input_onesided=not is_complex)[1][:, : case["length"]], none, none
        case "welch" | "periodogram":
            f, p = getattr(signal, operation)(x, **options, **sides)
            return p, f, none
        case "amplitude":
            f, p = signal.periodogram(x, **({"detrend": False} | options), **sides, scaling="spectrum")
            has_mirror = (np.arange(len(f)) * 2 % case.get("transform", case["length"]) != 0) & (not is_complex)
            return np.sqrt(p * (1 + has_mirror)), f, none
        case "csd" | "coherence":
            y = 0.5 * x + values(list(x.shape), is_complex, 2)
            f, p = signal.csd(x, y, **options, **sides) if operation == "csd" else signal.coherence(x, y, **options)
            return p, f, none
    mode = operation if operation in ("magnitude", "complex") else "psd"
    f, t, s = signal.spectrogram(x, **options, **sides, mode=mode)
    return (10 * np.log10(s) if operation == "decibels" else s).swapaxes(1, 2), f, t


def filtered(case: Case, x: Array) -> Array:
    taps, mode = values(case["filter"], case["complex"], 3), case["mode"]
    is_correlation = case["operation"] == "correlate"
    if mode == "circular":
        shifts = ((tuple(-n if is_correlation else n for n in place), tap) for place, tap in np.ndenumerate(taps))
        axes = tuple(range(x.ndim))
        return sum(np.roll(x, shift, axes) * (np.conj(tap) if is_correlation else tap) for shift, tap in shifts)
    return signal.correlate(x, taps, mode, method="fft") if is_correlation else signal.fftconvolve(x, taps, mode)


def results(case: Case) -> dict[str, Array]:
    if case["operation"] == "window":
        return {"values": window(case, case["length"])}
    rows = [case["rows"]] if "rows" in case else []
    x = values([case["channels"], *rows, case["length"]], case["complex"], 1)
    match case["operation"]:
        case "convolve" | "correlate":
            return {"values": np.array([filtered(case, channel) for channel in x])}
        case "hilbert":
            return {"values": signal.hilbert(x)}
        case "resample":
            return {"values": signal.resample(x, case["transform"], axis=-1)}
    return dict(zip(("values", "frequencies", "times"), spectral(case, x), strict=True))


def framed(operation: str, segment: int, pick: random.Random) -> Case:
    """Random combinations of options. An inverse gets a window and a hop that can be inverted."""
    is_inverse = operation == "istft"
    hop = pick.choice([max(1, segment // 4), max(1, segment // 2 - 1), max(1, segment // 3) if is_inverse else segment])
    frames = pick.choice([2, 5, 45] if segment < 2000 else [3])
    case = {"operation": operation, "length": segment + frames * hop + pick.randrange(3), "segment": segment}
    case |= {"overlap": segment - hop, "rate": pick.choice([1, 44100, 0.25])}
    case |= {"window": pick.choice([*WINDOWS[1:4], *WINDOWS[7:9], ["own"]] if segment > 4 else [["own"]])}
    case |= {"transform": segment + pick.choice([0, 0, 1, segment])}
    if not is_inverse:
        case["detrend"] = segment > 4 and pick.random() < 0.6
    if operation != "coherence":
        case["scaling"] = pick.choice(["density", "spectrum"])
    return case


def operations(pick: random.Random) -> Iterator[Case]:
    for operation in FRAMED:
        yield {"operation": operation, "length": 3000}
        # FFTs that fit one thread or one warp, primes for Rader and Bluestein, and FFTs too long for a thread block.
        for segment in [pick.choice([1, 2, 3]), 16, 45, 127, 166, 1024, 4096, pick.choice([65536, 59049, 70001])]:
            yield framed(operation, segment, pick)
    yield {"operation": "istft", "length": 300, "segment": 100, "overlap": 99}
    yield {"operation": "stft", "length": 40, "segment": 10, "overlap": 1, "window": ["hamming"]}
    yield {"operation": "stft", "length": 90000, "segment": 65536, "detrend": True}
    yield {"operation": "welch", "length": 40001, "segment": 64, "overlap": 48, "window": ["hann"], "symmetric": True}
    for length in [1, 2, 15, 64, 1009, 4000, 44101, 131072]:
        yield {"operation": "hilbert", "length": length, "complex": False}
        yield {"operation": "amplitude", "length": length, "window": pick.choice([["boxcar"], ["own"]])}
        yield {"operation": "periodogram", "length": length + 2, "transform": length + pick.choice([2, 3])}
    for length, new in [(1, 4), (6, 1), (8, 8), (2, 6), (100, 250), (101, 250), (250, 100), (250, 101), (44100, 48000)]:
        for is_complex in (False, True):
            yield {"operation": "resample", "length": length, "transform": new, "complex": is_complex}
    for mode in MODES:
        for length, taps in [(1, 1), (7, 20), (100, 8), (4096, 33), (9001, 300), (90001, 5000)]:
            taps = min(taps, 300) if mode == "circular" else taps
            for operation in ("convolve", "correlate"):
                yield {"operation": operation, "length": length, "filter": [taps], "mode": mode}
        for rows, length, taps in [(30, 41, [5, 4]), (3, 4, [6, 9]), (50, 1, [7, 1]), (120, 200, [1, 9])]:
            operation = pick.choice(["convolve", "correlate"])
            yield {"operation": operation, "rows": rows, "length": length, "filter": taps, "mode": mode}


def cases() -> Iterator[Case]:
    pick = random.Random(7)
    for shape in [*WINDOWS, ["tukey", 0], ["tukey", 1], ["kaiser", 300]]:
        for length, is_symmetric in [
            (1, False),
            (32, False),
            (33, True),
            (pick.choice([2, 1000]), pick.random() < 0.5),
        ]:
            yield {"operation": "window", "length": length, "window": shape, "symmetric": is_symmetric}
    for case in operations(pick):
        channels = pick.choice([1, 2, 3]) if case["length"] < 20000 else pick.choice([1, 2])
        yield {"complex": pick.random() < 0.35, "channels": channels} | case


if __name__ == "__main__":
    print(json.dumps({"scipy": scipy.__version__}))
    for each in cases():
        prints = {name: fingerprint(result) for name, result in results(each).items() if result.size}
        print(json.dumps(each | prints, separators=(",", ":")))
