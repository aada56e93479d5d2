"""Prints skimage-cases.jsonl: image jobs, each with a fingerprint of scikit-image's or SciPy's result.

Every case has two images of noise whose pixels are whole numbers from 0 to 255, so that each type of pixel holds them.
"""

import json
from collections.abc import Iterator
from importlib.metadata import version
from typing import Any

import numpy as np
from scipy import ndimage, signal
from skimage import feature, registration, restoration
from Support.fingerprints import Array, fingerprint, noise

Case = dict[str, Any]

IMAGES = 2
SHIFTS = np.array([[0.3, -2.25, 4.5], [-1, 0.5, -0.7]])
BALANCE = 0.05
ITERATIONS = 4


def pixels(shape: list[int], seed: int) -> Array:
    return np.floor(256 * (noise(int(np.prod(shape)), seed) + 0.25)).reshape(shape)


def shifted(image: Array, shift: Array) -> Array:
    return np.fft.ifftn(ndimage.fourier_shift(np.fft.fftn(image), shift[-image.ndim :])).real


def register(case: Case, reference: Array, image: Array) -> Array:
    """The shift, and the height of the correlation there, as the confidence is defined."""
    normalization = "phase" if case["whitened"] else None
    shift, _, _ = registration.phase_cross_correlation(
        reference, image, upsample_factor=case["upsample"], normalization=normalization
    )
    if not case["whitened"]:
        reference, image = reference - reference.mean(), image - image.mean()
    cross = np.fft.fftn(reference) * np.fft.fftn(image).conj()
    cross = cross / (np.abs(cross) if case["whitened"] else np.linalg.norm(reference) * np.linalg.norm(image))
    return np.array([*[0] * (3 - image.ndim), *shift, abs(ndimage.fourier_shift(cross, -shift).mean())])


def richardson_lucy(image: Array, psf: Array) -> Array:
    """scikit-image's second pass is the adjoint only for an odd size, so an even one gets a zero at its start."""
    odd = np.pad(psf, [(1 - size % 2, 0) for size in psf.shape])
    return restoration.richardson_lucy(image, odd, ITERATIONS, clip=False)


def convolve(case: Case, image: Array, taps: Array) -> Array:
    operation = signal.correlate if case["operation"] == "correlate" else signal.convolve
    if case["mode"] == "Circular":
        result = np.zeros_like(image)
        for index in np.ndindex(taps.shape):
            lags = np.array(index) * (-1 if case["operation"] == "correlate" else 1)
            result += taps[index] * np.roll(image, lags, range(image.ndim))
        return result
    if case["edge"] == "Zero":
        return operation(image, taps, case["mode"].lower(), "direct")
    widths = [(size - 1, size - 1) if case["mode"] == "Full" else (size // 2, (size - 1) // 2) for size in taps.shape]
    return operation(np.pad(image, widths, case["edge"].lower()), taps, "valid", "direct")


def result(case: Case, index: int) -> Array:
    image = pixels([IMAGES, *case["shape"]], 1)[index]
    pattern = pixels(case.get("pattern", case["shape"]), 2)
    match case["operation"]:
        case "register":
            mixed = np.floor(0.75 * np.roll(pattern, (3 - 5 * index, 1), (-1, 0)) + 0.25 * image)
            return register(case, pattern, mixed)
        case "shift":
            return shifted(image, SHIFTS[index])
        case "match":
            return feature.match_template(np.atleast_2d(image), np.atleast_2d(pattern))
        case "richardson-lucy":
            return richardson_lucy(image, pattern / 256)
        case "wiener":
            return restoration.wiener(image, pattern / 256, BALANCE, clip=False)
        case _:
            return convolve(case, image, pattern / 256)


def cases() -> Iterator[Case]:
    for shape in ([61], [16, 24], [37, 53], [1, 30], [6, 11, 14], [7, 9, 13]):
        yield {"operation": "shift", "shape": shape}
        for upsample, whitened in ((1, True), (1, False), (50, True), (7, False)):
            yield {"operation": "register", "shape": shape, "upsample": upsample, "whitened": whitened}
    patterns = [([101], [7]), ([37, 53], [5, 8]), ([24, 90], [17, 75]), ([9, 11], [9, 11]), ([7, 12, 13], [3, 4, 5])]
    for operation in ("match", "richardson-lucy", "wiener"):
        for shape, pattern in patterns:
            yield {"operation": operation, "shape": shape, "pattern": pattern}
    yield {"operation": "richardson-lucy", "shape": [5, 20], "pattern": [13, 3]}
    filters = [([700], [9]), ([5, 6], [8, 13]), ([7, 11, 13], [2, 3, 4]), ([3, 4, 2, 5], [2, 1, 2, 3])]
    modes = [("Full", "Zero"), ("Same", "Zero"), ("Valid", "Zero"), ("Circular", "Zero"), ("Full", "Reflect")]
    modes += [("Same", edge) for edge in ("Edge", "Reflect", "Symmetric", "Wrap")]
    # The last two shapes are cut into tiles.
    for row, (shape, pattern) in enumerate([*filters, ([1009, 5], [4, 3]), ([3, 1523], [2, 5])]):
        for column, (mode, edge) in enumerate(modes):
            operation = "correlate" if (row + column) % 2 else "convolve"
            yield {"operation": operation, "shape": shape, "pattern": pattern, "mode": mode, "edge": edge}


if __name__ == "__main__":
    print(json.dumps({library: version(library) for library in ("scikit-image", "scipy")}))
    for each in cases():
        values = np.stack([result(each, index) for index in range(IMAGES)])
        print(json.dumps(each | {"values": fingerprint(values)}, separators=(",", ":")))
