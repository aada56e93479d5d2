"""Prints pywt-cases.jsonl: transforms of seeded noise, with fingerprints of PyWavelets' and scikit-image's results."""

import json
import random
import sys
import warnings
from collections.abc import Iterator
from importlib.metadata import version
from typing import Any

import numpy as np
import pywt
from skimage.restoration import denoise_wavelet
from Support.fingerprints import Array, fingerprint, noise

Case = dict[str, Any]

NAMES = [name for name in pywt.wavelist(kind="discrete") if name != "dmey"]
MODES = pywt.Modes.modes


def brief(result: Array) -> list[float]:
    size, norm, *sums = fingerprint(result, rows=2)
    return [size, float(f"{norm:.3g}"), *(float(f"{total:.14g}") for total in sums)]


def flat(bands: list[Any]) -> Array:
    return np.concatenate([np.ravel(band) for band in bands])


def wavelet(name: str) -> pywt.Wavelet:
    """The name "own" gives random custom filters of odd length, which do not reconstruct their input."""
    return pywt.Wavelet(name, filter_bank=noise(4 * 7, 5).reshape(4, 7)) if name == "own" else pywt.Wavelet(name)


def catalogue(name: str) -> Case:
    """Two levels in every mode, of a signal of odd length and, if possible, of one shorter than the filter."""
    taps = pywt.Wavelet(name).dec_len
    lengths = [2 * taps + 13, max(3, taps // 3)]
    fingerprints = {mode: [brief(flat(pywt.wavedec(noise(n, 1), name, mode, 2))) for n in lengths] for mode in MODES}
    return {"wavelet": name, "lengths": lengths, "modes": fingerprints}


def transforms(case: Case, x: Array) -> tuple[Array, Array]:
    """The coefficients of a channel, and the inverse transform of random coefficients."""
    filters, mode, axes = wavelet(case["wavelet"]), case["mode"], x.ndim
    bands = (pywt.wavedec2 if axes == 2 else pywt.wavedec)(x, filters, mode, case.get("levels"))
    parts = [np.reshape(band, -1) for band in bands]
    others = np.split(noise(sum(map(len, parts)), 2), np.cumsum([len(part) for part in parts])[:-1])
    others = [other.reshape(np.shape(band)) for other, band in zip(others, bands, strict=True)]
    if axes == 2:
        others[1:] = [tuple(other) for other in others[1:]]
    back = (pywt.waverec2 if axes == 2 else pywt.waverec)(others, filters, mode)
    return flat(bands), back[tuple(slice(length) for length in x.shape)]


def denoised(case: Case, x: Array) -> Array:
    method = {"bayes": "BayesShrink", "universal": "VisuShrink"}[case["rule"]]
    options = {"wavelet": case["wavelet"], "wavelet_levels": case["levels"], "mode": case["threshold"]}
    return denoise_wavelet(x, method=method, rescale_sigma=False, **options)


def results(case: Case) -> Case:
    """Every channel has the same coefficients for the inverse."""
    shape = [case["channels"], *([case["rows"]] if "rows" in case else []), case["length"]]
    x = noise(np.prod(shape), 1).reshape(shape)
    if "rule" in case:
        steps = (np.arange(x.size) // 37 % 3).reshape(shape)
        return {"denoised": fingerprint(np.array([denoised(case, channel) for channel in x + steps]))}
    forward, inverse = zip(*(transforms(case, channel) for channel in x), strict=True)
    return {"forward": fingerprint(np.array(forward), 3), "inverse": fingerprint(np.array(inverse), 3)}


def shapes(pick: random.Random) -> Iterator[Case]:
    """Signals and images that are smaller than one tile, and ones that take several."""
    short = ["haar", "db2", "db3", "db4", "sym5", "coif1", "bior2.2", "rbio3.1", "own"]
    for mode in MODES:
        for length in [pick.randrange(2, 9), pick.randrange(100, 300), pick.randrange(9000, 30000)]:
            yield {"wavelet": pick.choice(short), "mode": mode, "length": length}
        yield {"wavelet": pick.choice(["db10", "sym20", "coif17"]), "mode": mode, "length": 12001, "levels": 3}
        yield {"wavelet": "db4", "mode": mode, "length": 16384, "levels": 5}
        yield {"wavelet": "db3", "mode": mode, "length": 45, "levels": 5}
        yield {"wavelet": pick.choice(short), "mode": mode, "rows": 3, "length": 5, "levels": 2}
        yield {"wavelet": pick.choice(short), "mode": mode, "rows": pick.randrange(30, 90), "length": 611}
        yield {"wavelet": pick.choice(["db7", "db38"]), "mode": mode, "rows": 141, "length": 38, "levels": 2}
    for mode in ["zero", "smooth", "antisymmetric", "periodization"]:
        yield {"wavelet": "db2", "mode": mode, "length": 1, "levels": 2}
        yield {"wavelet": "db2", "mode": mode, "rows": 1, "length": 9, "levels": 1}
    for rule in ["bayes", "universal"]:
        for threshold in ["soft", "hard"]:
            for shape in [{"length": 201}, {"length": 20000}, {"rows": 65, "length": 90}]:
                yield {"wavelet": pick.choice(short[:5]), "levels": 3, "rule": rule, "threshold": threshold} | shape


def lines(ecg: str) -> Iterator[Case]:
    yield {"pywavelets": version("PyWavelets"), "scikit-image": version("scikit-image")}
    beats = np.load(ecg).astype(float)
    yield {
        "modes": {mode: [brief(flat(pywt.wavedec(beats, name, mode))) for name in ["db4", "sym8"]] for mode in MODES}
    }
    yield from map(catalogue, NAMES)
    pick = random.Random(9)
    for shape in shapes(pick):
        case = shape | {"channels": pick.choice([1, 2, 3])}
        yield case | results(case)


if __name__ == "__main__":
    warnings.filterwarnings("ignore", "Level value")
    for line in lines(ecg=sys.argv[1]):
        print(json.dumps(line, separators=(",", ":")))
