"""Traces as files: NumPy's .npy, and the .trs of Riscure's Inspector."""

import io
import json
import struct
import tempfile
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import IO, Unpack

import numpy as np

from mayo._support.files import Output, PathLike, check_writable, write_files
from mayo._support.formats import Format
from mayo._support.inputs import one_of
from mayo.errors import InvalidValue
from mayo.physical.experiment import Experiment, Options
from mayo.physical.targets import Target
from mayo.physical.tracing import Traces, batches

_FORMAT = Format("mayo-traces")
_PIECE_BYTES = 1 << 20
# The tags of a .trs header, and the code for samples that are floats of 4 bytes.
_TRS_TRACES, _TRS_SAMPLES, _TRS_CODING, _TRS_DATA_BYTES, _TRS_END = 0x41, 0x42, 0x43, 0x44, 0x5F
_TRS_FLOAT = 0x14


def _npy_header(dtype: np.dtype, *shape: int) -> bytes:
    header = io.BytesIO()
    facts = {"descr": np.lib.format.dtype_to_descr(dtype), "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(header, facts)
    return header.getvalue()


def _trs_header(traces: int, samples: int, data_bytes: int) -> bytes:
    """Return the header of a .trs file, in which each entry is a tag, a length and a value."""
    entries = {
        _TRS_TRACES: struct.pack("<I", traces),
        _TRS_SAMPLES: struct.pack("<I", samples),
        _TRS_CODING: bytes([_TRS_FLOAT]),
        _TRS_DATA_BYTES: struct.pack("<H", data_bytes),
        _TRS_END: b"",
    }
    return b"".join(bytes([tag, len(value)]) + value for tag, value in entries.items())


def _inputs(batch: Traces) -> np.ndarray:
    """Return a record of each trace's key, message, output and restarts."""
    columns = {
        "secret_key": batch.secret_keys,
        "message": batch.messages,
        "output": batch.outputs,
        "restarts": batch.restarts.astype(np.uint8),
    }
    fields = [(name, column.dtype, column.shape[1:]) for name, column in columns.items()]
    records = np.empty(len(batch), fields)
    for name, column in columns.items():
        records[name] = column
    return records


def _description(experiment: Experiment, block: str) -> bytes:
    phases = [[name, len(list(run))] for name, run in groupby(experiment.phases.tolist())]
    facts = {
        "method": "simulated",
        "target": experiment.target.label,
        "operation": experiment.first.operation,
        "block": block,
        "sample": experiment.target.unit,
        "noise": experiment.noise,
        "phases": phases,
    }
    return json.dumps(_FORMAT.document(facts)).encode() + b"\n"


def save_traces(
    target: Target,
    number: int,
    path: PathLike,
    *,
    block: str = "total",
    force: bool = False,
    operation: str = "sign",
    progress: bool = False,
    **options: Unpack[Options],
) -> list[Path]:
    """Write one block's traces to NAME.npy or NAME.trs as they come, and return the files.

    NAME.inputs.npy has each trace's key, message, output and restarts, so only its owner may read
    it. NAME.json has the phases. A .trs also has the message as each trace's data. The ``options``
    are those of ``acquire``.
    """
    traces_path = Path(path)
    if traces_path.suffix.lower() not in (".npy", ".trs"):
        raise InvalidValue(f"the name of a file of traces ends in .npy or .trs, unlike {path}")
    is_trs = traces_path.suffix.lower() == ".trs"
    inputs_path = traces_path.with_suffix(".inputs.npy")
    description_path = traces_path.with_suffix(".json")
    paths = [traces_path, inputs_path, description_path]
    for output in paths:
        check_writable(output, force=force)
    experiment = Experiment(target, number, operation=operation, **options)
    row = experiment.names.index(one_of(block, experiment.names, "the block"))
    shape = experiment.number, len(experiment.phases)

    def traces_file(spool: IO[bytes]) -> Iterator[bytes]:
        """Yield the file of traces, and meanwhile collect that of the inputs in ``spool``."""
        for index, batch in enumerate(batches(experiment, progress)):
            inputs, samples = _inputs(batch), batch.rows[:, row].astype("<f4")
            if index == 0:
                spool.write(_npy_header(inputs.dtype, experiment.number))
                if is_trs:
                    yield _trs_header(*shape, data_bytes=batch.messages.shape[1])
                else:
                    yield _npy_header(samples.dtype, *shape)
            spool.write(inputs.tobytes())
            if is_trs:
                yield np.hstack([batch.messages, samples.view(np.uint8)]).tobytes()
            else:
                yield samples.tobytes()
        spool.seek(0)

    with tempfile.TemporaryFile() as spool:  # which no other user can read
        write_files(
            Output(traces_path, traces_file(spool)),
            Output(inputs_path, iter(lambda: spool.read(_PIECE_BYTES), b""), secret=True),
            Output(description_path, [_description(experiment, block)]),
            force=force,
        )
    return paths
