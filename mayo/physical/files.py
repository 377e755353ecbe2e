"""Traces as files: NumPy's .npy, and the .trs of Riscure's Inspector."""

import io
import json
import struct
import tempfile
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import IO, Any

import numpy as np

from mayo._support.files import Output, PathLike, check_writable, write_files
from mayo._support.inputs import one_of
from mayo.errors import InvalidValue
from mayo.physical.experiment import Experiment
from mayo.physical.targets import Target
from mayo.physical.tracing import Traces, batches


def _npy_header(dtype: np.dtype, *shape: int) -> bytes:
    header = io.BytesIO()
    facts = {"descr": np.lib.format.dtype_to_descr(dtype), "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(header, facts)
    return header.getvalue()


def _trs_header(number: int, samples: int, data_bytes: int) -> bytes:
    """Tag, length and value of the traces, samples, coding (4-byte floats) and data; the end."""
    tagged = 0x41, 4, number, 0x42, 4, samples, 0x43, 1, 0x14, 0x44, 2, data_bytes, 0x5F, 0
    return struct.pack("<BBIBBIBBBBBHBB", *tagged)


def _inputs(batch: Traces) -> np.ndarray:
    columns = {"secret_key": batch.secret_keys, "message": batch.messages, "output": batch.outputs}
    columns["restarts"] = batch.restarts.astype(np.uint8)
    records = np.empty(len(batch), [(name, x.dtype, x.shape[1:]) for name, x in columns.items()])
    for name, x in columns.items():
        records[name] = x
    return records


def _description(experiment: Experiment, block: str) -> bytes:
    bench, runs = experiment.bench, groupby(experiment.phases.tolist())
    facts = {"format": "mayo-traces", "version": 1, "method": "simulated", "target": bench.label}
    facts |= {"operation": experiment.first.operation, "block": block, "sample": bench.unit}
    facts |= {"noise": experiment.noise, "phases": [[name, len(list(x))] for name, x in runs]}
    return json.dumps(facts).encode() + b"\n"


def save_traces(
    target: Target,
    number: int,
    path: PathLike,
    *,
    block: str = "total",
    force: bool = False,
    progress: bool = False,
    **options: Any,
) -> list[Path]:
    """Write one block's traces to NAME.npy or NAME.trs as they come, and return the files.

    NAME.inputs.npy has each trace's key, message, output and restarts, and NAME.json the phases. A
    .trs also has the message as each trace's data. The ``options`` are those of ``acquire``.
    """
    suffix = Path(path).suffix.lower()
    if suffix not in (".npy", ".trs"):
        raise InvalidValue(f"the name of a file of traces ends in .npy or .trs, unlike {path}")
    paths = [Path(path), *(Path(path).with_suffix(x) for x in (".inputs.npy", ".json"))]
    for x in paths:
        check_writable(x, force=force)
    experiment = Experiment(target, number, **options)
    names, shape = ("total", *experiment.bench.blocks), (experiment.number, len(experiment.phases))
    row = names.index(one_of(block, names, "the block"))

    def samples(spool: IO[bytes]) -> Iterator[bytes]:
        for place, batch in enumerate(batches(experiment, progress)):
            inputs, values = _inputs(batch), batch.rows[:, row].astype("<f4")
            data = batch.messages if suffix == ".trs" else batch.messages[:, :0]
            if not place:
                spool.write(_npy_header(inputs.dtype, experiment.number))
                trs = _trs_header(*shape, data.shape[1])
                yield trs if suffix == ".trs" else _npy_header(values.dtype, *shape)
            spool.write(inputs.tobytes())
            yield np.hstack([data, values.view(np.uint8)]).tobytes()
        spool.seek(0)

    with tempfile.TemporaryFile() as spool:
        write_files(
            Output(paths[0], samples(spool)),
            Output(paths[1], iter(lambda: spool.read(1 << 20), b"")),
            Output(paths[2], [_description(experiment, block)]),
            force=force,
        )
    return paths
