"""Writes filters.txt to standard output, from PyWavelets' tables.

Each line has a wavelet's name and its low-pass filter for reconstruction, and then that for decomposition unless it
is the first one reversed. The high-pass filters follow from those.
"""

import importlib.metadata

import pywt


def line(name: str) -> str:
    wavelet = pywt.Wavelet(name)
    taps = wavelet.rec_lo + ([] if wavelet.dec_lo == wavelet.rec_lo[::-1] else ["|", *wavelet.dec_lo])
    return " ".join([name, *map(str, taps)])


print(f"# From PyWavelets {importlib.metadata.version('PyWavelets')} (MIT), by filters.py.")
for family in ["haar", "db", "sym", "coif", "bior", "rbio"]:
    print(*map(line, pywt.wavelist(family)), sep="\n")
