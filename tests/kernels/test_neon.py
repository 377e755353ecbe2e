"""The NEON path, cross-compiled and run on an emulated AArch64 CPU (Unicorn, built on QEMU)."""

import hashlib
import pickle
import random
import struct
import subprocess
import sys
from pathlib import Path

import pytest
from kernels import answers
from kernels.subprocesses import path_environment, run_python

import mayo
from mayo import kat

unicorn = pytest.importorskip("unicorn")
elffile = pytest.importorskip("elftools.elf.elffile")
pytest.importorskip("ziglang")

CODE, HEAP, HEAP_BYTES, STACK_BYTES = 0x10000, 0x1000000, 8 << 20, 64 << 10

C_LIBRARY = """
typedef unsigned long size;
void *memset(void *to, int c, size n) { volatile char *p = to; while (n--) *p++ = c; return to; }
void *memcpy(void *to, const void *from, size n) {
    volatile char *p = to; const char *q = from; while (n--) *p++ = *q++; return to;
}
int clock_gettime(int clock, long *time) { return -1; }
"""

TINY = {"n": 17, "m": 24, "o": 5, "k": 6, "revision": "r1"}, answers.AWKWARD[2]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("neon")
    sets = [
        *map(mayo.Params.named, answers.OFFICIAL),
        *map(answers.params, [*answers.AWKWARD, *TINY]),
    ]
    (folder / "sets").write_bytes(pickle.dumps((HEAP, sets)))
    script = Path(__file__).with_name("cross_compile.py")
    run_python(script, folder, **path_environment("portable"))
    (folder / "library.c").write_text(C_LIBRARY)
    zig = [sys.executable, "-m", "ziglang"]
    for command in (
        [*zig, "clang", "--target=aarch64-linux-gnu", "-O1", "-ffreestanding", "-c", "library.c"],
        [*zig, "ld.lld", f"--image-base={CODE}", "-e", "sign", "kernels.o", "library.o"],
    ):
        subprocess.run(command, cwd=folder, check=True)
    return folder


class Emulated:
    """The entries on a CPU of their own, with one set's workspace at HEAP."""

    def __init__(self, folder, p):
        self.p = p
        self.cpu = unicorn.Uc(unicorn.UC_ARCH_ARM64, unicorn.UC_MODE_ARM)
        self.cpu.mem_map(CODE, 1 << 20)
        self.cpu.mem_map(HEAP - STACK_BYTES, STACK_BYTES + HEAP_BYTES)
        with open(folder / "a.out", "rb") as file:
            elf = elffile.ELFFile(file)
            for segment in elf.iter_segments("PT_LOAD"):
                self.cpu.mem_write(segment["p_vaddr"], segment.data())
            symbols = elf.get_section_by_name(".symtab").iter_symbols()
            self.functions = {symbol.name: symbol["st_value"] for symbol in symbols}
        workspace = (folder / p.name).read_bytes()
        self.cpu.mem_write(HEAP, workspace)
        self.free = HEAP + len(workspace)

    def call(self, name, *args):
        """Return the result and the last buffer's contents."""
        words, address = [0, HEAP], self.free + 1024
        for argument in args:
            if isinstance(argument, int):
                words.append(argument)
                continue
            self.cpu.mem_write(address, argument)
            words += [0, 0, len(argument), 1, address, len(argument), 1]
            last, address = (address, len(argument)), address + len(argument)
        self.cpu.mem_write(self.free, struct.pack(f"{len(words)}q", *words))
        registers = unicorn.arm64_const
        self.cpu.reg_write(registers.UC_ARM64_REG_X0, self.free)
        self.cpu.reg_write(registers.UC_ARM64_REG_SP, HEAP)
        self.cpu.reg_write(registers.UC_ARM64_REG_LR, CODE)
        self.cpu.emu_start(self.functions[name], CODE)
        return self.cpu.mem_read(self.free, 1)[0], bytes(self.cpu.mem_read(*last))

    def keygen(self, seed):
        return self.call("generate_keys", seed, bytes(self.p.public_key_bytes))[1]

    def sign(self, seed, message, randomizer):
        job, out = struct.pack("qq", 0, len(message)), bytes(self.p.signature_bytes)
        return self.call("sign", job, seed, message, randomizer, out)

    def verify(self, public_key, signature, message):
        job = struct.pack("qq", 0, len(message))
        return self.call("verify", job, public_key, message, signature, b"\0")[1] == b"\1"

    def trace(self, run):
        """Return a digest of every block that runs and of every address that it touches."""
        seen = []
        self.cpu.ctl_flush_tb()
        hooks = [
            self.cpu.hook_add(unicorn.UC_HOOK_BLOCK, lambda _, at, *rest: seen.append(at)),
            self.cpu.hook_add(
                unicorn.UC_HOOK_MEM_READ | unicorn.UC_HOOK_MEM_WRITE,
                lambda _, access, at, *rest: seen.append(at),
            ),
        ]
        run()
        for hook in hooks:
            self.cpu.hook_del(hook)
        assert any(at > HEAP for at in seen)
        assert any(at in self.functions.values() for at in seen)
        return hashlib.sha256(repr(seen).encode()).hexdigest()


def test_the_code_uses_table_lookups_and_the_aes_instructions(folder):
    mnemonics = {line.split()[0] for line in (folder / "kernels.s").open() if line.strip()}
    assert {"tbl", "aese", "aesmc"} <= mnemonics


@pytest.mark.parametrize("name", answers.OFFICIAL)
def test_it_gives_the_published_first_record(folder, name):
    p = mayo.Params.named(name)
    arm, (seed, message, randomizer) = Emulated(folder, p), kat.standard_inputs(p)
    public_key, (_, signature) = arm.keygen(seed), arm.sign(seed, message, randomizer)
    assert kat.matches_published(p, public_key, signature)
    assert arm.verify(public_key, signature, message)
    assert not arm.verify(public_key, signature, message[1:])


@pytest.mark.parametrize("sizes", answers.AWKWARD)
def test_it_gives_the_references_bytes_for_awkward_sizes(folder, sizes):
    p = answers.params(sizes)
    arm, seed = Emulated(folder, p), bytes(p.salt_bytes)
    key = mayo.PrivateKey.from_bytes(p, seed, backend="reference")
    assert arm.keygen(seed) == key.public_key().to_bytes()
    assert arm.sign(seed, b"m", seed)[1] == key.sign(b"m", deterministic=True)


@pytest.mark.parametrize("sizes", TINY)
def test_no_branch_or_address_depends_on_a_secret(folder, sizes):
    arm, rng = Emulated(folder, answers.params(sizes)), random.Random(0)
    seeds = [seed for seed in map(rng.randbytes, [24] * 6) if arm.sign(seed, b"", seed)[0] == 0]
    assert len(seeds) >= 4
    assert len({arm.trace(lambda x=x: arm.keygen(x)) for x in seeds}) == 1
    assert len({arm.trace(lambda x=x: arm.sign(x, b"", x)) for x in seeds}) == 1


def test_the_trace_shows_a_leaky_elimination(folder):
    p = answers.params(TINY[0])
    arm, pairs = Emulated(folder, p), p.k * ((p.o + 1) // 2)
    systems = [random.Random(seed).randbytes((pairs + 1) * p.m) for seed in range(3)]

    def traces(leaky):
        return {
            arm.trace(lambda x=x: arm.call("solve_alone", x, bytes(pairs), leaky)) for x in systems
        }

    assert (len(traces(leaky=0)), len(traces(leaky=1))) == (1, 3)


def test_signing_leaves_no_secret_on_the_stack(folder):
    p = answers.params(TINY[0])
    stacks = set()
    for seed in bytes(24), bytes(range(24)):
        arm = Emulated(folder, p)
        assert arm.sign(seed, b"", seed)[0] == 0
        stacks.add(bytes(arm.cpu.mem_read(HEAP - STACK_BYTES, STACK_BYTES)))
    assert len(stacks) == 1
