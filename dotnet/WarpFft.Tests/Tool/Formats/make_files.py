"""Writes the audio and image files in Files/ with libsndfile, Pillow, pypng and tifffile.

Needs: pip install numpy soundfile pillow pypng tifffile imagecodecs
CodecTests.cs computes the same samples and pixels from the formulas here.
"""

import os
from pathlib import Path

import numpy as np
import png
import soundfile
import tifffile
from PIL import Image

ROWS, COLUMNS = 20, 35


def tones(frames: int, channels: int) -> np.ndarray:
    """Channel c is a sine of 440 (c + 1) Hz and amplitude 0.5, at 8 kHz."""
    return 0.5 * np.sin(2 * np.pi * 440 * np.outer(np.arange(frames), np.arange(1, channels + 1)) / 8000)


def pixels(modulus: int, page: int = 0) -> np.ndarray:
    row, column = np.indices((ROWS, COLUMNS))
    return (4099 * row + 257 * column + 31 * page) % modulus


def stack(modulus: int, pages: int, axis: int = 0) -> np.ndarray:
    return np.stack([pixels(modulus, page) for page in range(pages)], axis=axis)


def write_png(name: str, values: np.ndarray, **options: object) -> None:
    with open(name, "wb") as file:
        png.Writer(COLUMNS, ROWS, **options).write(file, values.reshape(ROWS, -1).tolist())


os.chdir(Path(__file__).parent / "Files")

soundfile.write("tone.flac", tones(9000, 1), 8000, "PCM_16")
soundfile.write("stereo-24.flac", tones(500, 2), 8000, "PCM_24")
soundfile.write("six-channels.flac", tones(100, 6), 8000, "PCM_16")
soundfile.write("stereo-32.aiff", tones(100, 2), 8000, "PCM_32")
soundfile.write("float.aiff", tones(100, 1), 8000, "DOUBLE")
soundfile.write("stereo.ogg", tones(40000, 2), 8000, "VORBIS")
soundfile.write("stereo.mp3", tones(9000, 2), 8000, "MPEG_LAYER_III", compression_level=0)

write_png("grey-16.png", pixels(65536), greyscale=True, bitdepth=16, interlace=True)
write_png("grey-2.png", pixels(4), greyscale=True, bitdepth=2)
write_png("rgba-16.png", stack(65536, 4, axis=2), greyscale=False, alpha=True, bitdepth=16)
write_png("palette.png", 15 - pixels(16), palette=[(15 - index,) * 3 for index in range(16)], bitdepth=4)

ramp = np.add.outer(3 * np.arange(ROWS), 4 * np.arange(COLUMNS)).astype("u1")
Image.fromarray(ramp).save("grey.jpg", quality=98)
colours = np.stack([ramp, 255 - ramp, ramp // 2], axis=2)
Image.fromarray(colours).save("progressive.jpg", quality=98, progressive=True, subsampling=0)

tifffile.imwrite("stack.tif", stack(65536, 5).astype("u2"), compression="lzw", predictor=True)
tifffile.imwrite("tiled-signed.tif", (pixels(65536) - 32768).astype(">i2"), tile=(16, 16), compression="zlib")
tifffile.imwrite("float-big.tif", (pixels(65536) / 8).astype("f4"), bigtiff=True, photometric="miniswhite")
tifffile.imwrite("planar.tif", stack(256, 3).astype("u1"), photometric="rgb", planarconfig="separate")
tifffile.imwrite("bands.tif", stack(256, 2, axis=2).astype("u1"), photometric="minisblack", planarconfig="contig")
tifffile.imwrite("min-is-white.tif", pixels(256).astype("u1"), photometric="miniswhite", byteorder=">")
tifffile.imwrite("imagej.tif", stack(65536, 3).astype("u2"), imagej=True, truncate=True, byteorder=">")
tifffile.imwrite("one-directory.tif", stack(256, 6).astype("u1"), truncate=True)
reversed_greys = np.tile(np.arange(255, -1, -1, dtype="u2") * 257, (3, 1))
tifffile.imwrite("palette.tif", (255 - pixels(256)).astype("u1"), colormap=reversed_greys)
tifffile.imwrite("imagej-palette.tif", pixels(256).astype("u1"), imagej=True, colormap=reversed_greys)
for name, second_page_type in [("thumbnail.tif", 1), ("unequal-pages.tif", 0)]:
    with tifffile.TiffWriter(name) as file:
        file.write(pixels(256).astype("u1"))
        file.write(pixels(256)[:5, :5].astype("u1"), subfiletype=second_page_type)

np.savez("two-arrays.npz", signal=np.arange(4.0), other=np.array([[1, 2], [3, 4]], dtype=">i2"))
