import bz2
import gzip
import io
import json
import lzma
import random
import tracemalloc
import zipfile
from contextlib import contextmanager
from pathlib import Path

import pytest
from commandline import run_mayo

from mayo import InvalidValue, Params, kat, keyfiles

ANSWERS = (Path(__file__).parents[2] / "kat" / "records" / "mayo1-r2.rsp").read_bytes()
P = Params.named("mayo1-r2")
RECORDS = list(kat.read_records(io.BytesIO(ANSWERS)))
ZIPS = {
    "stored": zipfile.ZIP_STORED,
    "deflate": zipfile.ZIP_DEFLATED,
    "bzip2": zipfile.ZIP_BZIP2,
    "lzma": zipfile.ZIP_LZMA,
}
MB = 2**20


def packed(data, how):
    if how == "gzip":
        return gzip.compress(data, mtime=0)
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(zipfile.ZipInfo("a.rsp"), data, ZIPS[how])
    return buffer.getvalue()


class Pipe:
    def __init__(self, data):
        self.read = io.BytesIO(data).read


@contextmanager
def memory_below(limit):
    tracemalloc.start()
    try:
        yield
        assert tracemalloc.get_traced_memory()[1] < limit
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("how", ["gzip", *ZIPS])
def test_a_damaged_archive_is_refused_or_gives_the_same_records(how, tmp_path):
    whole = packed(RECORDS[0].to_text().encode(), how)
    assert list(kat.read_records(Pipe(whole))) == RECORDS[:1]
    places = [*range(4, 70), *range(70, len(whole), 97), *range(len(whole) - 75, len(whole))]
    for at in places:
        for data in whole[:at], whole[:at] + bytes([whole[at] ^ 0x81]) + whole[at + 1 :]:
            (tmp_path / "file").write_bytes(data)
            try:
                records = list(kat.read_records(tmp_path / "file"))
            except InvalidValue:
                continue
            assert records == RECORDS[:1]


@pytest.mark.parametrize("how", ["gzip", *ZIPS])
def test_a_damaged_archive_is_no_invalid_signature(how, tmp_path):
    data = bytearray(packed(RECORDS[0].sm[: P.signature_bytes], how))
    data[60] ^= 0xFF
    (tmp_path / "bad").write_bytes(data)
    (tmp_path / "key").write_bytes(RECORDS[0].pk)
    for key in "key", "bad":
        files = "--key", tmp_path / key, "--signature", tmp_path / "bad"
        run = run_mayo("verify", "--set", P.name, *files)
        assert (run.status, "truncated or damaged" in run.err) == (2, True)


@pytest.mark.parametrize(("name", "compress"), [("bzip2", bz2.compress), ("xz", lzma.compress)])
def test_another_compression_is_named(name, compress):
    with pytest.raises(InvalidValue, match=f"compressed with {name}"):
        keyfiles.decode_signature(compress(RECORDS[0].sm), P)


@pytest.mark.parametrize("how", ["gzip", "bzip2", "lzma"])
def test_a_bomb_is_refused_in_little_memory(how):
    bomb = packed(bytes(40 * MB), how)
    with memory_below(24 * MB):
        with pytest.raises(InvalidValue, match="limit"):
            keyfiles.decode_public_key(bomb)
        with pytest.raises(InvalidValue, match="limit"):
            kat.check(io.BytesIO(bomb))


@pytest.mark.parametrize(
    ("filling", "cause"), [(b"[],", "names and values"), (b'{"":0},', "names"), (b"   ", "unpack")]
)
def test_a_json_bomb_is_refused_in_little_memory(filling, cause):
    bomb = gzip.compress(b'{"cases": [' + filling * (10 * MB) + b"0]}", compresslevel=1)
    with memory_below(24 * MB), pytest.raises(InvalidValue, match=cause):
        kat.check(io.BytesIO(bomb))


def test_a_key_that_many_tests_share_is_held_once():
    test = {"tcId": 1, "msg": "", "sig": "", "result": "invalid"}
    group = {"publicKey": "00" * MB, "tests": [test] * 200}
    data = json.dumps({"algorithm": "none", "testGroups": [group]}).encode()
    with memory_below(24 * MB), pytest.raises(InvalidValue, match="--set"):
        kat.check(io.BytesIO(data))


def test_a_zip_is_never_held_whole(tmp_path):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("answers.rsp", ANSWERS)
        archive.writestr("paper.pdf", random.Random(1).randbytes(16 * MB))
    (tmp_path / "large.zip").write_bytes(buffer.getvalue())
    for source in tmp_path / "large.zip", Pipe(buffer.getvalue()):
        with memory_below(2 * MB):
            assert list(kat.read_records(source)) == RECORDS
