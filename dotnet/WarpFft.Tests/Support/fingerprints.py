"""Seeded noise, and checksums (fingerprints) of whole results. Fingerprint.cs checks our results against them.

A fingerprint is the result's size, its norm and its sums under random signs. The sums of a wrong result are off by
about its L2 error, wherever that error lies. Run a script that uses this from the tests' folder, with python -m.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def noise(count: int, seed: int) -> Array:
    """Noise from -0.25 to 0.75, so that its mean is not zero. Each value is exact in single precision."""
    bits = (np.arange(count, dtype=np.uint64) + np.uint64(seed << 32)) * np.uint64(0x9E3779B97F4A7C15)
    for _ in range(2):
        bits = (bits ^ (bits >> np.uint64(31))) * np.uint64(0xBF58476D1CE4E5B9)
    return (bits >> np.uint64(44)) / 2.0**20 - 0.25


def fingerprint(result: Array, rows: int = 6) -> list[float]:
    numbers = np.ascontiguousarray(result).view(float).ravel()
    sums = (math.fsum(np.where(noise(numbers.size, 10 + row) < 0.25, -numbers, numbers)) for row in range(rows))
    return [numbers.size, float(np.linalg.norm(numbers)), *sums]
