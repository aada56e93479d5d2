"""Prints audio-cases.jsonl: audio and measurement jobs, each with a fingerprint of its reference library's result.

The argument is the path of voice-note.wav. A case's "options" are those of our API. Its reference gets the same
changes under its own names.
"""

import json
import sys
import warnings
from collections.abc import Iterator
from importlib.metadata import version
from typing import Any

import kaldi_native_fbank as knf
import librosa
import numpy as np
import torch
import torchaudio
from scipy import signal
from scipy.io import wavfile
from Support.fingerprints import Array, fingerprint, noise
from transformers import WhisperFeatureExtractor

Case = dict[str, Any]

VOICE_RATE = 48000
WHISPER_CLIP = 480000


def samples(case: Case) -> Array:
    """Channels x samples. A fade spans 120 dB, so that a floor below the maximum has an effect."""
    if case["signal"] == "voice":
        voice = wavfile.read(sys.argv[1])[1] / 32768
        return signal.resample_poly(voice, case["rate"], VOICE_RATE)[None]
    shape = (case["channels"], case["length"])
    numbers = noise(shape[0] * shape[1] * (1 + case["complex"]), 1)
    x = (numbers.view(complex) if case["complex"] else numbers).reshape(shape)
    if case["signal"] == "fade":
        return x * 2.0 ** -np.floor(20 * np.arange(x.size) / x.size).reshape(shape)
    return x * (case["signal"] != "silence")


def whisper(case: Case, x: Array, theirs: Case) -> Array:
    extractor = WhisperFeatureExtractor(**theirs)
    clips = [x[start : start + WHISPER_CLIP] for start in range(0, len(x), WHISPER_CLIP)]
    # The extractor's NumPy code is in double precision, and its PyTorch code is not.
    return extractor._np_extract_fbank_features(np.array([np.pad(c, (0, WHISPER_CLIP - len(c))) for c in clips]), "cpu")


def with_librosa(case: Case, x: Array, theirs: Case) -> Array:
    if case["operation"] == "mfcc":
        return librosa.feature.mfcc(y=x, sr=case["rate"], **theirs)
    mel = librosa.feature.melspectrogram(y=x, sr=case["rate"], **theirs)
    if case["options"].get("Level") != "Decibels":
        return mel
    return librosa.amplitude_to_db(mel, amin=1e-10) if theirs.get("power") == 1 else librosa.power_to_db(mel)


def with_torchaudio(case: Case, x: Array, theirs: Case) -> Array:
    torch.set_default_dtype(torch.float64)
    if case["operation"] == "mfcc":
        transform = torchaudio.transforms.MFCC(case["rate"], melkwargs=theirs)
    else:
        transform = torchaudio.transforms.MelSpectrogram(case["rate"], **theirs)
    return transform(torch.from_numpy(x)).numpy()


def kaldi(case: Case, x: Array, theirs: Case) -> Array:
    is_mfcc = case["operation"] == "mfcc"
    options = knf.MfccOptions() if is_mfcc else knf.FbankOptions()
    for name, value in ({"frame_opts.dither": 0, "frame_opts.samp_freq": case["rate"]} | theirs).items():
        group, _, field = name.rpartition(".")
        setattr(getattr(options, group) if group else options, field, value)
    computer = knf.OnlineMfcc(options) if is_mfcc else knf.OnlineFbank(options)
    computer.accept_waveform(case["rate"], (32768 * x).tolist())
    computer.input_finished()
    return np.array([np.array(computer.get_frame(frame)) for frame in range(computer.num_frames_ready)])


def results(case: Case, theirs: Case) -> dict[str, Array]:
    x = samples(case)
    match case["operation"]:
        case "resample":
            return {"values": signal.resample_poly(x, case["up"], case["down"], axis=-1)}
        case "zoom":
            return {"values": signal.zoom_fft(x, [case["low"], case["high"]], case["bins"], fs=case["rate"])}
        case "highpass":
            return {
                "values": signal.sosfiltfilt(signal.butter(4, case["low"], "high", fs=case["rate"], output="sos"), x)
            }
        case "transfer":
            reference = x[0] + x[-1][::-1]
            options = {"fs": case["rate"], "nperseg": case["segment"], "return_onesided": not case["complex"]}
            cross = signal.csd(reference, x, **options)[1]
            powers = [signal.welch(each, **options)[1] for each in (reference, x)]
            return {"values": cross / powers[0], "coherence": abs(cross) ** 2 / powers[0] / powers[1]}
    library = {"whisper": whisper, "librosa": with_librosa, "torchaudio": with_torchaudio, "kaldi": kaldi}[
        case["preset"]
    ]
    return {"values": np.array([library(case, channel, theirs) for channel in x], dtype=float)}


def features() -> Iterator[tuple[Case, Case]]:
    presets = {"whisper": 16000, "librosa": 22050, "torchaudio": 16000, "kaldi": 16000}
    for preset, rate in presets.items():
        for operation in ["mel"] if preset == "whisper" else ["mel", "mfcc"]:
            base = {"operation": operation, "preset": preset, "rate": rate, "options": {}}
            yield base | {"signal": "voice"}, {}
            yield base | {"signal": "fade", "length": 9000, "channels": 2}, {}
            yield base | {"signal": "fade", "length": 5001, "channels": 3}, {}
            yield base | {"signal": "silence", "length": 3000}, {}
            # torchaudio refuses a clip that is too short to mirror once.
            for length in [201, 399] if preset == "torchaudio" else [1, 150, 399]:
                yield base | {"length": length}, {}
    whisper_base = {"operation": "mel", "preset": "whisper", "rate": 16000, "options": {}}
    yield whisper_base | {"signal": "fade", "length": WHISPER_CLIP, "channels": 2}, {}
    yield whisper_base | {"signal": "fade", "length": WHISPER_CLIP + 70001, "channels": 2}, {}
    yield whisper_base | {"signal": "voice", "options": {"Mels": 128}}, {"feature_size": 128}

    changes: list[tuple[str, str, int, Case, Case]] = [
        ("librosa", "mel", 48000, {}, {}),
        ("librosa", "mel", 22050, {"Level": "Decibels"}, {}),
        ("librosa", "mel", 22050, {"Level": "Decibels", "UsesMagnitudes": True}, {"power": 1}),
        ("librosa", "mel", 22050, {"TransformLength": 1024, "Hop": 256}, {"n_fft": 1024, "hop_length": 256}),
        ("librosa", "mel", 22050, {"Segment": 551, "Hop": 221}, {"win_length": 551, "hop_length": 221}),
        ("librosa", "mel", 22050, {"Segment": 1102, "Padding": "None"}, {"win_length": 1102, "center": False}),
        ("librosa", "mel", 8000, {"TransformLength": 127, "Mels": 10}, {"n_fft": 127, "n_mels": 10}),
        (
            "librosa",
            "mel",
            8000,
            {"TransformLength": 8, "Hop": 3, "Mels": 2},
            {"n_fft": 8, "hop_length": 3, "n_mels": 2},
        ),
        ("librosa", "mel", 44100, {"TransformLength": 32768, "Hop": 4096}, {"n_fft": 32768, "hop_length": 4096}),
        ("librosa", "mel", 44100, {"TransformLength": 30011, "Hop": 4096}, {"n_fft": 30011, "hop_length": 4096}),
        (
            "librosa",
            "mel",
            22050,
            {"Padding": "Reflect", "TransformLength": 16384},
            {"pad_mode": "reflect", "n_fft": 16384},
        ),
        ("librosa", "mel", 22050, {"MinFrequency": 1200, "MaxFrequency": 8000}, {"fmin": 1200, "fmax": 8000}),
        ("librosa", "mel", 22050, {"Scale": "Htk", "Mels": 1}, {"htk": True, "n_mels": 1}),
        ("librosa", "mfcc", 22050, {"Coefficients": 13, "Lifter": 22}, {"n_mfcc": 13, "lifter": 22}),
        ("torchaudio", "mel", 11025, {}, {}),
        ("torchaudio", "mel", 44100, {"TransformLength": 1024, "Segment": 800}, {"n_fft": 1024, "win_length": 800}),
        (
            "torchaudio",
            "mel",
            16000,
            {"Scale": "Slaney", "HasUnitArea": True},
            {"mel_scale": "slaney", "norm": "slaney"},
        ),
        ("torchaudio", "mfcc", 16000, {"Hop": 160, "Mels": 64}, {"hop_length": 160, "n_mels": 64}),
        ("kaldi", "mel", 8000, {}, {}),
        ("kaldi", "mel", 44100, {}, {}),
        ("kaldi", "mfcc", 22050, {}, {}),
        ("kaldi", "mel", 16000, {"Mels": 80}, {"mel_opts.num_bins": 80}),
        ("kaldi", "mel", 16000, {"Padding": "Symmetric"}, {"frame_opts.snip_edges": False}),
        ("kaldi", "mel", 16000, {"Detrend": False}, {"frame_opts.remove_dc_offset": False}),
        ("kaldi", "mel", 16000, {"PreEmphasis": 0}, {"frame_opts.preemph_coeff": 0}),
        ("kaldi", "mel", 16000, {"TransformLength": 400}, {"frame_opts.round_to_power_of_two": False}),
        ("kaldi", "mfcc", 16000, {"UsesEnergy": False, "Lifter": 0}, {"use_energy": False, "cepstral_lifter": 0}),
        (
            "kaldi",
            "mfcc",
            16000,
            {"Detrend": False, "PreEmphasis": 0},
            {"frame_opts.remove_dc_offset": False, "frame_opts.preemph_coeff": 0},
        ),
    ]
    for preset, operation, rate, ours, theirs in changes:
        case = {"operation": operation, "preset": preset, "rate": rate, "options": ours}
        yield case | {"signal": "fade", "length": 6000, "channels": 2}, theirs
    mirrored = {"operation": "mel", "preset": "kaldi", "rate": 16000, "options": {"Padding": "Symmetric"}}
    yield mirrored | {"length": 100}, {"frame_opts.snip_edges": False}


def others() -> Iterator[Case]:
    ratios = [(1, 1), (7, 7), (1, 2), (3, 1), (2, 3), (16000, 44100), (48000, 44100), (1, 100), (3, 1000), (1009, 1000)]
    for up, down in ratios:
        for length, is_complex in [(1, False), (17, True), (5000, False), (3001, True)]:
            yield {
                "operation": "resample",
                "up": up,
                "down": down,
                "length": length,
                "channels": 3,
                "complex": is_complex,
            }
    yield {"operation": "resample", "up": 16000, "down": VOICE_RATE, "rate": VOICE_RATE, "signal": "voice"}
    yield {"operation": "resample", "up": 2, "down": 3, "length": 500, "signal": "silence"}
    yield {"operation": "highpass", "low": 80, "rate": VOICE_RATE, "signal": "voice"}
    zooms = [(1, 1, 0, 1), (100, 7, 0.1, 0.3), (64, 64, 0, 2), (1009, 3000, -0.4, 0.1), (20000, 300, 0.95, 1.05)]
    for length, bins, low, high in zooms:
        for is_complex in (False, True):
            sizes = {"length": length, "bins": bins, "channels": 2, "complex": is_complex}
            yield {"operation": "zoom", "low": low, "high": high, "rate": 2} | sizes
    yield {"operation": "zoom", "low": 200, "high": 230, "bins": 600, "rate": VOICE_RATE, "signal": "voice"}
    for length, segment, channels in [(100, 16, 1), (9000, 256, 3), (3000, 45, 11), (40000, 16384, 2)]:
        for is_complex in (False, True):
            sizes = {"length": length, "segment": segment, "channels": channels, "complex": is_complex}
            yield {"operation": "transfer", "rate": 1000} | sizes


if __name__ == "__main__":
    # The libraries warn of short clips and of empty filters, which these cases have on purpose.
    warnings.simplefilter("ignore")
    libraries = ["scipy", "librosa", "torchaudio", "transformers", "kaldi-native-fbank"]
    print(json.dumps({library: version(library) for library in libraries}))
    for ours, theirs in [*features(), *((case, {}) for case in others())]:
        each = {"signal": "noise", "channels": 1, "complex": False} | ours
        prints = {name: fingerprint(result) for name, result in results(each, theirs).items()}
        print(json.dumps(each | prints, separators=(",", ":")))
