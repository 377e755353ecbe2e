"""Runs a block of sm_90 machine code, as nvdisasm prints it, and counts each thread's instructions.

It knows the integer instructions that our kernels compile to, and refuses any other. Threads at
the lowest address run first, so they reconverge as a warp's do. There is no timing.
"""

import operator
import re
from functools import partialmethod

import numpy as np

M = 0xFFFFFFFF
_SHARED_START, _PARAMETERS, _STACK_BYTES = 0x400, 0x210, 1024
_LINE = re.compile(r"/\*[0-9a-f]{4,}\*/\s+(?:@(\S+) )?([\w.]+)\s*(.*?)\s*;|^(\.L_\w+):", re.M)
_COMPARE = {x.upper(): getattr(operator, x) for x in ("eq", "ne", "lt", "le", "gt", "ge")}
_JOIN = {"AND": operator.and_, "OR": operator.or_, "XOR": operator.xor}
_UNIFORM = r"U(IADD3|IMAD|ISETP|LDC|LEA|LOP3|MOV|PLOP3|PRMT|SEL|SHF)"
# Each thread has its own copy of a uniform register, so a vote on a uniform value is a move too.
_ALIASES = dict.fromkeys(("R2UR", "S2UR", "S2R", "LDC", "CS2R", "VOTEU"), "MOV")


def signed(x):
    return (x ^ 1 << 31) - (1 << 31)


def _is_predicate(operand):
    return bool(re.fullmatch(r"!?U?P[\dT]", operand))


def _by_table(table, a, b, c, ones):
    """Bit 4a + 2b + c of the table is the result."""
    terms = (
        (a if i & 4 else a ^ ones) & (b if i & 2 else b ^ ones) & (c if i & 1 else c ^ ones)
        for i in range(8)
        if table >> i & 1
    )
    return sum(terms)


def _next(register, count=1):
    return re.sub(r"\d+$", lambda x: str(int(x[0]) + count), register)


class Block:
    """``arrays`` are the kernel's arguments, of int64, and are changed in place."""

    def __init__(self, text, threads, shared_bytes, arrays):
        self.code, self.labels = [], {}
        for guard, opcode, operands, label in _LINE.findall(text):
            if label:
                self.labels[label] = len(self.code)
                continue
            name, *modes = opcode.split(".")
            name = name[1:] if re.fullmatch(_UNIFORM, name) else name
            operands = re.sub(r"\.reuse|\s*\(\*.*", "", operands).split(", ")
            self.code.append((guard, _ALIASES.get(name, name), modes, operands))
            modes += ["64"] * (name == "CS2R" and "32" not in modes)
        self.counts = np.zeros(len(self.code), np.int64)
        self.threads, self.arrays = threads, arrays
        self.values = {"RZ": 0, "URZ": 0, "SRZ": 0, "PT": 1, "UPT": 1, "SR_CTAID.X": 0}
        self.values |= {"SR_TID.X": np.arange(threads), "SR_CgaCtaId": 0}
        self.shared = np.full(_SHARED_START + shared_bytes, 0xA5, np.uint8)
        self.memory = np.concatenate([x.view(np.uint8) for x in arrays])
        self.constants = np.zeros(1024, np.uint32)
        self.stacks = np.zeros(threads * _STACK_BYTES, np.uint8)
        self.constants[[0, 10, 11]] = threads, _STACK_BYTES, shared_bytes
        self.starts = np.cumsum([0, *(x.nbytes for x in arrays)])
        fields = [
            (0, 0, len(x), 8, at, len(x), 8) for x, at in zip(arrays, self.starts, strict=False)
        ]
        self.constants[_PARAMETERS // 4 :].view(np.int64)[: 7 * len(arrays)] = np.ravel(fields)

    def get(self, x):
        """Return an operand, unsigned. A negated one may be 2^32, as an adder sees it."""
        if (value := self.values.get(x)) is not None:
            return value
        if "0x" in x[:3]:
            return self.values.setdefault(x, int(x, 16) & M)
        if x[0] in "-~!":
            return (self.get(x[1:]) ^ (1 if x[0] == "!" else M)) + (x[0] == "-")
        if x[0] == "c":
            return int(self.constants[self.get(x[7:-1]) // 4])
        return 0xA5A5A5A5 if "R" in x else 0  # never written

    def pair(self, x):
        if x[0] == "c":
            return self.get(x), self.get(f"c[0x0][{self.get(x[7:-1]) + 4:#x}]")
        return self.get(x), self.get(_next(x)) if "R" in x else M * (x[0] == "-")

    def put(self, x, value):
        if x[-1] not in "TZ":
            value = value & M
            self.values[x] = value if self.all else np.where(self.active, value, self.get(x))

    def run(self):
        at, parked = np.zeros(self.threads, np.int64), np.zeros(self.threads, bool)
        end = len(self.code)
        while (at < end).any():
            if not (ready := ~parked & (at < end)).any():
                parked[:] = False
                continue
            pc = at[ready].min()
            here = ready & (at == pc)
            others = at[ready & ~here].min(initial=end)
            at[here], parked = self._run_together(here, int(pc), others, parked)
        for x, start in zip(self.arrays, self.starts, strict=False):
            x.view(np.uint8)[:] = self.memory[start : start + x.nbytes]
        return int(self.counts.sum())

    def _run_together(self, here, pc, others, parked):
        """Run until a branch, a barrier or other threads, and return where these go next."""
        number = int(here.sum())
        while pc != others:
            guard, name, modes, operands = self.code[pc]
            self.counts[pc] += number
            pc += 1
            self.active = here & (self.get(guard) != 0) if guard else here
            self.all = not guard and number == self.threads
            if name == "BAR":
                return pc, parked | here
            if name in ("BRA", "EXIT"):
                taken = self.active & (self.get(operands[0]) != 0) if operands[1:] else self.active
                target = self.labels[operands[-1][2:-1]] if name == "BRA" else len(self.code)
                return np.where(taken, target, pc)[here], parked
            if name not in ("BSSY", "BSYNC", "NOP", "WARPSYNC"):
                getattr(self, name)(modes, *operands)
        return pc, parked

    def _added(self, target, operands, add):
        """Operands begin with the predicates of the carries out, and end with those in."""
        outs = [x for x in operands[:2] if _is_predicate(x) and _is_predicate(operands[0])]
        rest = operands[len(outs) :]
        total = add(*(x for x in rest if not _is_predicate(x)))
        total = total + sum(self.get(x) for x in rest if _is_predicate(x))
        self.put(target, total)
        for number, x in enumerate(outs):
            self.put(x, np.int64(1) * (total >> 32 > number))

    def IADD3(self, modes, target, *operands):
        self._added(target, operands, lambda *terms: sum(map(self.get, terms)))

    VIADD = IADD3

    def IMAD(self, modes, target, *operands):
        if "WIDE" not in modes and "HI" not in modes:

            def low(a, b, c):
                return (
                    np.int64(1) * signed(self.get(a) & M) * signed(self.get(b) & M) & M
                ) + self.get(c)

            return self._added(target, operands, low)
        a, b, c = operands
        a, b = (
            np.int64(1) * (self.get(x) & M if "U32" in modes else signed(self.get(x) & M))
            for x in (a, b)
        )
        low, high = self.pair(c)
        total = a * b + low + (np.int64(1) * high << 32)
        self.put(target, total >> 32 if "HI" in modes else total)
        if "WIDE" in modes:
            self.put(_next(target), total >> 32)
        return None

    def LEA(self, modes, target, *operands):
        def add(a, b, *rest):
            low, shift = self.get(a.lstrip("-~")), self.get(rest[-1])
            high = signed(low) >> 31 & M if "SX32" in modes else self.get(rest[0])
            moved = (high << shift | low >> 32 - shift if "HI" in modes else low << shift) & M
            return (moved ^ M if a[0] in "-~" else moved) + (a[0] == "-") + self.get(b)

        self._added(target, operands, add)

    def IDP(self, modes, target, a, b, c):
        assert modes == ["4A", "U8", "U8"]
        products = ((self.get(a) >> i & 255) * (self.get(b) >> i & 255) for i in (0, 8, 16, 24))
        self.put(target, sum(products) + self.get(c))

    def ISETP(self, modes, target, _, a, b, joined, lower=None):
        a, b = (self.get(x) & M if "U32" in modes else signed(self.get(x) & M) for x in (a, b))
        result = np.int64(1) * _COMPARE[modes[0]](a, b)
        if lower:
            result = np.where(a == b, self.get(lower), result)
        join = next(_JOIN[x] for x in modes if x in _JOIN)
        self.put(target, join(result, self.get(joined)))

    def LOP3(self, modes, *operands):
        *flag, target, a, b, c, table, _ = operands
        result = _by_table(self.get(table), *map(self.get, (a, b, c)), M)
        self.put(target, result)
        for x in flag:
            self.put(x, np.int64(1) * (result != 0))

    def PLOP3(self, modes, target, _, a, b, c, table, __):
        self.put(target, _by_table(self.get(table), *map(self.get, (a, b, c)), 1))

    def P2R(self, modes, target, _, rest, mask):
        flags, mask = sum(self.get(f"P{i}") << i for i in range(7)), self.get(mask)
        self.put(target, flags & mask | self.get(rest) & ~mask)

    def R2P(self, modes, _, source, mask):
        source, _, byte = source.partition(".B")
        for i in range(7):
            if self.get(mask) >> i & 1:
                self.put(f"P{i}", self.get(source) >> 8 * int(byte or 0) + i & 1)

    def PRMT(self, modes, target, a, selector, b):
        both, result = self.get(a) | np.int64(1) * self.get(b) << 32, 0
        for i in range(4):
            choice = self.get(selector) >> 4 * i
            byte = both >> 8 * (choice & 7) & 255
            result |= np.where(choice & 8, (byte >> 7) * 255, byte) << 8 * i
        self.put(target, result)

    def SHF(self, modes, target, low, shift, high):
        bits = 64 if "U64" in modes or "S64" in modes else 32
        shift = self.get(shift) % bits if "W" in modes else np.minimum(self.get(shift), bits)
        both = np.asarray(self.get(low) | np.int64(1) * self.get(high) << 32)
        if "L" in modes:
            both = both << shift
        elif "S32" in modes or "S64" in modes:
            both = both >> np.minimum(shift, 63)
        else:
            both = (both.view(np.uint64) >> np.asarray(shift, np.uint64)).view(np.int64)
        self.put(target, both >> 32 if "HI" in modes else both)

    def SGXT(self, modes, target, a, bits):
        top = 1 << self.get(bits) - 1
        kept = self.get(a) & 2 * top - 1
        self.put(target, kept if "U32" in modes else (kept ^ top) - top)

    def MOV(self, modes, target, source):
        if "64" not in modes:
            return self.put(target, self.get(source))
        low, high = self.pair(source)
        self.put(target, low)
        return self.put(_next(target), high)

    def SEL(self, modes, target, a, b, first):
        self.put(target, np.where(self.get(first), self.get(a), self.get(b)))

    def VIMNMX(self, modes, target, a, b, least):
        self._extreme(modes, target, self.get(a), b, least)

    def VIADDMNMX(self, modes, target, a, b, c, least):
        self._extreme(modes, target, self.get(a) + self.get(b), c, least)

    def _extreme(self, modes, target, a, b, least):
        a, b = (x & M if "U32" in modes else signed(x & M) for x in (a, self.get(b)))
        self.put(target, np.where(self.get(least), np.minimum(a, b), np.maximum(a, b)))

    # A division by a variable starts from a reciprocal in floating point.
    def _float(self, x):
        return np.asarray(self.get(x)).astype(np.uint32).view(np.float32)

    def _put_float(self, target, value):
        self.put(target, np.asarray(value, np.float32).view(np.uint32).astype(np.int64))

    def I2F(self, modes, target, source):
        self._put_float(target, self.get(source))

    def MUFU(self, modes, target, source):
        assert modes == ["RCP"]
        self._put_float(target, 1 / self._float(source))

    def F2I(self, modes, target, source):
        self.put(target, self._float(source).astype(np.int64))

    def _places(self, name, modes, address):
        """Return the memory, and the index of each active thread's every byte."""
        size = next((int(x.lstrip("US")) // 8 for x in modes if re.fullmatch(r"[US]?\d+", x)), 4)
        terms = address.rpartition("[")[2][:-1].replace(".64", "").split("+")
        start = np.broadcast_to(sum(map(self.get, terms)) & M, self.threads)[self.active]
        assert not (start % size).any(), "a misaligned access"
        if name == "L":
            start = start + _STACK_BYTES * np.flatnonzero(self.active)
        memory = {"S": self.shared, "G": self.memory, "L": self.stacks}[name]
        return memory, start[:, None] + np.arange(size)

    def _load(self, name, modes, target, address):
        memory, places = self._places(name, modes, address)
        kind = {1: "1", 2: "2"}.get(places.shape[1], "4")
        words = memory[places].view(("i" if {"S8", "S16"} & {*modes} else "u") + kind)
        loaded = np.zeros((self.threads, words.shape[1]), np.int64)
        loaded[self.active] = words
        for i, column in enumerate(loaded.T):
            self.put(_next(target, i), column)

    def _store(self, name, modes, address, source):
        memory, places = self._places(name, modes, address)
        words = [np.broadcast_to(self.get(_next(source, i)), self.threads) for i in range(4)]
        data = np.stack(words, axis=1)[self.active].astype(np.uint32).view(np.uint8)
        memory[places] = data[:, : places.shape[1]]

    LDS, LDG, LDL = partialmethod(_load, "S"), partialmethod(_load, "G"), partialmethod(_load, "L")
    STS, STG, STL = (
        partialmethod(_store, "S"),
        partialmethod(_store, "G"),
        partialmethod(_store, "L"),
    )


class EmulatedGpu:
    """Stands in for the back end's ``Gpu``, an item at a time. ``disassemble`` gives the text."""

    name, simulated = "an emulator", False

    def __init__(self, disassemble):
        self.disassemble, self.blocks = disassemble, {}

    def upload(self, array):
        return array

    def run(self, operation, plan, tables, batch, take):
        for launch in batch.launches(1, 2**20):
            data, out = np.zeros(launch.words, np.int64), np.zeros(plan.out_words, np.int64)
            launch.write(data)
            arrays = [tables, data, out, np.zeros(1, np.int64)]
            block = Block(self.disassemble(operation), plan.threads, plan.shared_bytes, arrays)
            with np.errstate(all="ignore"):
                block.run()
            self.blocks[operation.name] = block
            take(out.view(np.uint8).reshape(1, -1))
