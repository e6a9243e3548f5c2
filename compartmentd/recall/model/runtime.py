"""Runs a converted BERT-shaped model: a word table read from disk, and an int8 ONNX graph."""

import os
import threading
import time
import weakref
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from compartmentd.recall.arrays import Floats, Int8s
from compartmentd.system.machine import load_average, read_at

BUNDLED = Path(__file__).parents[2] / "bundled"
CACHED_WORDS = 16_384
CORES = min(os.cpu_count() or 1, 8)
# On a machine this busy, waiting for a second core takes longer than doing without it.
BUSY_LOAD = 1.5 * (os.cpu_count() or 1)
SPIN_MICROSECONDS = 1000
# Once two runs have overlapped, the other cores are taken to be in use for this long.
CROWDED_SECONDS = 0.05


class Manifest(msgspec.Struct, frozen=True):
    name: str
    digest: str
    # Ranking's thresholds suit the bundled encoder. Another's distances are multiplied by this to match it.
    distance_scale: float = 1.0


def read_manifest(folder: Path) -> Manifest:
    try:
        return msgspec.json.decode((folder / "model.json").read_bytes(), type=Manifest)
    except (OSError, msgspec.DecodeError) as error:
        raise ValueError(f"{folder} is not a model folder made by `python -m models`: {error}") from error


def in_parallel[Item, Result](work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """Spread model runs over the cores: the runtime releases the interpreter's lock."""
    if len(items) < 2:
        return [work(item) for item in items]
    with ThreadPoolExecutor(CORES) as pool:
        return list(pool.map(work, items))


class WordTable:
    """Rows are read on demand. A mapped table is soon resident whole: the kernel maps around a fault."""

    def __init__(self, path: Path) -> None:
        layout = np.load(path, mmap_mode="r")
        start, width = layout.offset, layout.shape[1]
        file = path.open("rb", buffering=0)
        weakref.finalize(self, file.close)
        descriptor = file.fileno()
        self._row = lru_cache(CACHED_WORDS)(lambda token: read_at(descriptor, width, start + token * width))
        self.size, self.width = len(layout), int(width)

    def read(self, tokens: Sequence[int]) -> Int8s:
        """A row for each token, each on a scale of its own."""
        return np.frombuffer(b"".join(map(self._row, tokens)), np.int8).reshape(-1, self.width)


class Model:
    def __init__(self, folder: Path) -> None:
        # Runs that overlap each take one core. A run that is alone takes two, for the same result sooner.
        self._one_core = _session(folder, 1)
        self._two_cores = _session(folder, 2) if CORES > 1 else self._one_core
        self._running: set[int] = set()
        self._crowded_until = 0.0
        self.words = WordTable(folder / "words.npy")
        self._scales: Floats = np.load(folder / "scales.npy").astype(np.float32)
        first, *others = np.load(folder / "segments.npy")
        self._positions: Floats = np.load(folder / "positions.npy") + first
        self._second_segment: Floats = others[0] - first if others else np.zeros_like(first)

    def look_up(self, tokens: Sequence[int], second_segment: int | None = None) -> Floats:
        embedded: Floats = self.words.read(tokens) * self._scales.take(tokens, axis=0)
        embedded += self._positions[: len(tokens)]
        if second_segment is not None:
            embedded[second_segment:] += self._second_segment
        return embedded

    def run(self, embedded: Floats) -> list[Floats]:
        """One text a run: dynamic quantisation would make a batched result depend on its neighbours."""
        self._running.add(threading.get_ident())
        try:
            if len(self._running) > 1:
                self._crowded_until = time.monotonic() + CROWDED_SECONDS
            alone = time.monotonic() > self._crowded_until and load_average() < BUSY_LOAD
            session = self._two_cores if alone else self._one_core
            outputs: list[Floats] = session.run(None, {"embedded": embedded[None]})
        finally:
            self._running.remove(threading.get_ident())
        return outputs


def _session(folder: Path, threads: int) -> Any:
    # The official builds report usage from native code unless this is set before they load.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.inter_op_num_threads = threads, 1
    # Waking the second thread for each operator would cost what it gains, so it spins, but only during a run.
    options.add_session_config_entry("session.intra_op.spin_duration_us", str(SPIN_MICROSECONDS))
    options.add_session_config_entry("session.force_spinning_stop", "1")
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL  # it is written fused
    options.enable_cpu_mem_arena = options.enable_mem_pattern = False
    return onnxruntime.InferenceSession(folder / "model.onnx", options, ["CPUExecutionProvider"])
