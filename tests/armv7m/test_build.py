"""The cache of images, the missing extra, and the exported sources."""

import errno
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import mayo
from mayo import reference
from mayo.armv7m import Firmware, emulator, firmware, images, studies

TOY = mayo.Params.named("custom-15-12-4-3-r2")

BOARD = """
#include "mayo.h"

int application(uint8_t *signature)
{
    static const uint8_t seed[MAYO_SECRET_KEY_BYTES] = {1}, zeros[MAYO_SALT_BYTES] = {0};
    static const uint8_t message[] = {'h', 'i'};
    uint8_t public_key[MAYO_PUBLIC_KEY_BYTES];
    mayo_keygen(public_key, seed);
    if (mayo_sign(signature, seed, message, 2, zeros, NULL) != 0)
        return 1;
    if (mayo_verify(public_key, signature, MAYO_SIGNATURE_BYTES, message, 2) != 0)
        return 2;
    return mayo_verify(public_key, signature, MAYO_SIGNATURE_BYTES, message, 1) == -1 ? 0 : 3;
}
"""


def answer(value):
    image = images.build({"a.c": f"int answer(void) {{ return {value}; }}"}, ("answer",))
    return emulator.call(image, "answer", [], limit=10).registers[0]


@pytest.fixture
def compilations(tmp_path, monkeypatch):
    """An empty cache, and a list that grows with each run of the compiler."""
    monkeypatch.setenv("MAYO_CACHE_DIR", str(tmp_path / "a cache"))
    calls, real = [], images._compile
    monkeypatch.setattr(images, "_compile", lambda *inputs: calls.append(inputs) or real(*inputs))
    return calls


def test_an_image_is_rebuilt_only_when_its_source_or_compiler_changes(compilations, monkeypatch):
    assert [answer(1), answer(2), answer(1), len(compilations)] == [1, 2, 1, 2]
    monkeypatch.setattr(images, "compiler", lambda: "ziglang 99")
    assert [answer(1), len(compilations)] == [1, 3]


@pytest.mark.parametrize("damage", [lambda x: b"", lambda x: x[:-1], lambda x: x[:-1] + b"\x55"])
def test_a_damaged_image_is_replaced(compilations, tmp_path, damage):
    answer(1)
    [path] = tmp_path.rglob("image.elf")
    path.write_bytes(damage(path.read_bytes()))
    assert [answer(1), answer(1), len(compilations)] == [1, 1, 2]


def test_concurrent_builds_leave_one_whole_image(compilations, tmp_path):
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(answer, [7] * 4)) == [7] * 4
    built = len(compilations)
    assert [answer(7), len(compilations)] == [7, built]
    assert len(list((tmp_path / "a cache" / "armv7m").glob("*/"))) == 1


def test_a_cache_that_cannot_be_written_is_named(compilations, tmp_path):
    (tmp_path / "a cache").write_text("a file")
    with pytest.raises(mayo.BackendUnavailable, match=r"a cache.*MAYO_CACHE_DIR"):
        answer(3)


def test_a_compiler_error_is_passed_on(compilations):
    with pytest.raises(mayo.BackendUnavailable, match=r"(?s)could not build.*nonsense"):
        answer("nonsense")


@pytest.mark.parametrize("module", ["ziglang", "unicorn", "elftools.elf.elffile"])
def test_a_missing_extra_is_named_and_export_needs_none(module, monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(mayo.BackendUnavailable, match=r'pip install "\.\[arm\]"'):
        Firmware(TOY).keygen(bytes(24))
    assert tmp_path / "mayo.h" in Firmware(TOY).export(tmp_path)


def test_importing_loads_neither_the_extra_nor_the_reference():
    code = "import sys, mayo.armv7m; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert not loaded & {"unicorn", "ziglang", "galois", "numba", "mayo.reference"}


@pytest.mark.parametrize(
    ("name", "options", "flags"),
    [
        ("custom-21-38-10-4-r3", {}, ["-mcpu=cortex_m4", "-Os", "-g"]),
        ("custom-17-24-7-4-r1", {"evaluation": "pairwise"}, ["-mcpu=cortex_m3", "-O3"]),
        (TOY.name, {"solver": "square"}, ["-O1"]),
    ],
)
def test_an_export_builds_without_warnings_in_a_project_of_ones_own(
    name, options, flags, tmp_path, monkeypatch
):
    p = mayo.Params.named(name)
    files = {path.name: path.read_text() for path in Firmware(p, **options).export(tmp_path)}
    strict = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Werror"]
    monkeypatch.setattr(images, "_FLAGS", (*images._FLAGS, *flags, *strict))
    image = images.build(files | {"board.c": BOARD}, ("application",))
    call = emulator.call(image, "application", [firmware._output(p.signature_bytes)], limit=10**8)
    esk = reference.expand_sk(p, b"\1" + bytes(23))
    assert (call.registers[0], call.outputs) == (0, [reference.sign(p, esk, b"hi", bytes(24))])


@pytest.mark.full
@pytest.mark.parametrize("level", ["-O1", "-Os", "-O3"])
def test_constant_time_survives_other_optimisation_levels(level, monkeypatch):
    monkeypatch.setattr(images, "_FLAGS", (*images._FLAGS, level, "-g"))  # -Os alone strips
    for solver in ("full", "square"):
        device = Firmware(mayo.Params.named("custom-21-38-10-4-r3"), solver=solver)
        found = studies.compare_traces(device)
        assert (found.same_blocks, found.same_addresses) == (True, True)


PQM4_USER = """
#define MAYO_NO_NIST_NAMES
#include "first_api.h"
#undef MAYO_NO_NIST_NAMES
#include "second_api.h"

int randombytes(uint8_t *output, size_t bytes)
{
    while (bytes--)
        *(volatile uint8_t *)output++ = 0;
    return 0;
}

/* Both buffers start with a message of 100 bytes, which is signed in place. */
int application(uint8_t *first, uint8_t *second, uint8_t *opened)
{
    uint8_t pk[CRYPTO_PUBLICKEYBYTES], sk[CRYPTO_SECRETKEYBYTES];
    size_t length, opened_length;
    if (crypto_sign_keypair(pk, sk) || crypto_sign(second, &length, second, 100, sk))
        return 1;
    if (crypto_sign_open(opened, &opened_length, second, length, pk))
        return 2;
    if (!crypto_sign_open(opened, &opened_length, second, length - 1, pk) || opened_length)
        return 3;
    if (!crypto_sign_open(opened, &opened_length, second, CRYPTO_BYTES - 1, pk))
        return 4;
    if (crypto_sign_open(second, &opened_length, second, length, pk) || opened_length != 100)
        return 5;
    return mayo_custom_15_12_4_3_r2_crypto_sign(first, &length, first, 100, sk);
}
"""


def test_two_sets_for_pqm4_link_together_and_sign_and_open_in_place(tmp_path, monkeypatch):
    other, files = mayo.Params.named("custom-21-38-10-4-r3"), {"user.c": PQM4_USER}
    for prefix, p in [("first_", TOY), ("second_", other)]:
        for path in Firmware(p).export(tmp_path / prefix, layout="pqm4"):
            assert path.parent == tmp_path / prefix / "m4stream"
            # The compiler's folder is flat, so each set's files take a prefix.
            text = re.sub(r'#include "(?=mayo|api)', f'#include "{prefix}', path.read_text())
            files[prefix + path.name] = text
    monkeypatch.setattr(images, "_FLAGS", (*images._FLAGS, "-Wall", "-Wextra", "-Werror"))
    image, message = images.build(files, ("application",), "m4"), bytes(range(100))
    buffers = [message + bytes(p.signature_bytes) for p in (TOY, other)] + [bytes(100)]
    arguments = [emulator.Buffer(data, writable=True) for data in buffers]
    call = emulator.call(image, "application", arguments, limit=10**8)
    first, second, opened = call.outputs
    signature = reference.sign(TOY, reference.expand_sk(TOY, bytes(24)), message, bytes(24))
    assert (call.registers[0], first) == (0, signature + message)
    assert second[:100] == opened == message


def test_the_small_verifier_is_exported_alone_and_not_for_pqm4(tmp_path):
    verifier = Firmware(TOY, operations="verify")
    assert tmp_path / "mayo_sign.c" not in verifier.export(tmp_path)
    with pytest.raises(mayo.InvalidValue, match="other options"):
        Firmware(TOY).export(tmp_path, force=True)
    with pytest.raises(mayo.InvalidValue, match="only verifies"):
        verifier.export(tmp_path, layout="pqm4")


def test_export_overwrites_nothing_unless_forced(tmp_path):
    mine = tmp_path / "mayo_verify.c"
    mine.write_text("mine")
    with pytest.raises(mayo.InvalidValue, match=r"mayo_verify\.c exists.*--force"):
        Firmware(TOY).export(tmp_path)
    assert [(path, path.read_text()) for path in tmp_path.iterdir()] == [(mine, "mine")]
    Firmware(TOY).export(tmp_path, force=True)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == Firmware(TOY).sources()
    with pytest.raises(mayo.InvalidValue, match="other options"):
        Firmware(TOY, solver="square").export(tmp_path, force=True)
    with pytest.raises(mayo.InvalidValue, match="not a folder"):
        Firmware(TOY).export(mine, force=True)


def test_an_export_that_fails_leaves_the_old_one_whole(tmp_path, monkeypatch):
    old = {path: path.read_bytes() for path in Firmware(TOY).export(tmp_path)}
    room = iter(range(len(old) - 1))

    def fsync(descriptor):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(OSError, match=r"No space left.*mayo_whipping\.c"):
        Firmware(mayo.Params.named("mayo1-r2")).export(tmp_path, force=True)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == old


def test_every_exported_file_starts_with_the_licence(tmp_path):
    heads = {path.read_text().splitlines()[0] for path in Firmware(TOY).export(tmp_path)}
    assert heads == {"/* SPDX-License-Identifier: Apache-2.0 */"}
