"""Prints filter-cases.jsonl: filter designs, each with fingerprints of SciPy's taps or of its filtered noise."""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np
import scipy
from scipy import signal
from Support.fingerprints import Array, fingerprint, noise

Case = dict[str, Any]

RATE = 48000
CHANNELS = 3
LENGTH = 700
BANDS = [
    ("lowpass", [300]),
    ("lowpass", [20000]),
    ("highpass", [400]),
    ("highpass", [15000]),
    ("bandpass", [300, 3400]),
    ("bandpass", [9000, 9500]),
    ("bandstop", [1000, 1400]),
    ("bandstop", [500, 18000]),
]


def cases() -> Iterator[Case]:
    for band, cutoffs in BANDS:
        for order in [1, 2, 3, 4, 7, 10]:
            yield {"design": "butterworth", "band": band, "cutoffs": cutoffs, "size": order}
        for taps, window in [(1, "hamming"), (31, "hamming"), (64, "hann"), (255, "kaiser")]:
            if taps % 2 == 1 or band in ("lowpass", "bandpass"):
                yield {"design": "fir", "band": band, "cutoffs": cutoffs, "size": taps, "window": window}
    for frequency, quality in [(1000, 30), (15000, 2), (400, 1)]:
        yield {"design": "notch", "cutoffs": [frequency], "size": quality}


def alternate_poles(sections: Array) -> Array:
    """The same filter, with its lowest and its highest poles in turn.

    In SciPy's order, a wide band-stop of order 10 is off by 1e-7 from the same sections in long double.
    """
    by_frequency = sections[np.argsort(sections[:, 4])]
    return by_frequency[[index // 2 if index % 2 == 0 else -1 - index // 2 for index in range(len(sections))]]


def results(case: Case) -> dict[str, Array]:
    cutoffs = np.squeeze(case["cutoffs"])
    if case["design"] == "fir":
        window = ("kaiser", 8.6) if case["window"] == "kaiser" else case["window"]
        return {"taps": signal.firwin(case["size"], cutoffs, window=window, pass_zero=case["band"], fs=RATE)}
    if case["design"] == "notch":
        sections = np.concatenate(signal.iirnotch(float(cutoffs), case["size"], fs=RATE))[None]
    else:
        sections = alternate_poles(signal.butter(case["size"], cutoffs, case["band"], fs=RATE, output="sos"))
    samples = noise(CHANNELS * LENGTH, 1).reshape(CHANNELS, LENGTH)
    return {"causal": signal.sosfilt(sections, samples), "zeroPhase": signal.sosfiltfilt(sections, samples)}


if __name__ == "__main__":
    print(json.dumps({"scipy": scipy.__version__}))
    for each in cases():
        prints = {name: fingerprint(result) for name, result in results(each).items()}
        print(json.dumps(each | prints, separators=(",", ":")))
