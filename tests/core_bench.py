"""A MAYO core in Amaranth's simulator, with a host that can stall, reset it and look inside."""

import random
from collections import Counter
from functools import cached_property
from itertools import count, repeat
from typing import NamedTuple

from amaranth import Fragment, ResetInserter, Signal
from leftovers import Places
from streams import simulate

from mayo import reference
from mayo.hw.host.protocol import response
from mayo.hw.mayo.isa import Phase
from mayo.hw.sim.pysim import drive

LIMIT = 500_000
AT_ONCE = repeat(True)


def stalls(seed, longest):
    """Yield whether a host is ready in each cycle: in bursts and pauses of random lengths."""
    rng = random.Random(seed)
    while True:
        yield from repeat(True, rng.choice([1, 1, 2, 3, 8]))
        yield from repeat(False, rng.choice([1, 1, 2, 3, rng.randint(1, longest)]))


class Bench:
    """``run`` simulates a testbench, which awaits the other methods."""

    def __init__(self, core):
        self.core, self.circuit, self._reset = core, core.component(), Signal()
        self._design = Fragment.get(ResetInserter(self._reset)(self.circuit), None)

    @cached_property
    def places(self):
        return Places(self._design)

    def unit(self, *path):
        """Return the component that has this place in the circuit."""
        fragment = self._design
        for name in path:
            fragment = fragment.find_subfragment(name)
        return fragment.origins[0]

    def run(self, testbench, *, seeded=True):
        """Return what the testbench returns. A masked core is seeded first, unless told not to."""
        results = []

        async def keeping_the_result(ctx):
            if seeded:
                await self.seed(ctx)
            results.append(await testbench(ctx))

        simulate(self._design, keeping_the_result)
        return results[0]

    async def supply(self, ctx, words):
        """Give a masked core's port for entropy one of these words in each cycle."""
        for word in words:
            ctx.set(self.circuit.entropy, word)
            ctx.set(self.circuit.entropy_valid, 1)
            await ctx.tick()
        ctx.set(self.circuit.entropy_valid, 0)

    async def seed(self, ctx):
        """Supply the entropy that the core needs after a reset, which is the same every time."""
        if words := self.core.blueprint.entropy_words:
            await self.supply(ctx, random.Random(0).sample(range(1, 2**32), words))

    async def ask(self, ctx, packet, *, limit=LIMIT, on_cycle=lambda: None):
        """Return the response and the cycles of each phase, once the core is idle again."""
        run = await drive(ctx, self.circuit, packet, limit, on_cycle)
        phases = Counter()
        for phase, cycles in run.phases.items():
            phases[Phase(phase).label.replace("wipe", "output")] += cycles
        return response(run.packet), phases

    async def ask_slowly(
        self, ctx, packet, sending=AT_ONCE, taking=AT_ONCE, *, cycles=LIMIT, on_cycle=lambda: None
    ):
        """Return the response, or None if it is not complete so many cycles after the first beat.

        ``sending`` and ``taking`` say in each cycle whether the host is ready to. An empty packet
        is not sent.
        """
        s_axis, m_axis = self.circuit.s_axis, self.circuit.m_axis
        beats = [packet[start : start + 8] for start in range(0, len(packet), 8)]
        sent, offering, answer, elapsed = 0, False, b"", 0
        for _ in range(LIMIT):
            on_cycle()
            offering = sent < len(beats) and (offering or next(sending))
            beat = beats[sent] if offering else b"\xff" * 8
            ctx.set(s_axis.tvalid, offering)
            ctx.set(s_axis.tdata, int.from_bytes(beat, "little"))
            ctx.set(s_axis.tkeep, (1 << len(beat)) - 1)
            ctx.set(s_axis.tlast, sent + 1 == len(beats))
            if offering and ctx.get(s_axis.tready):
                sent, offering = sent + 1, False
            taken = bool(ctx.get(m_axis.tvalid)) and next(taking)
            ctx.set(m_axis.tready, taken)
            ended = taken and ctx.get(m_axis.tlast)
            if taken:
                length = ctx.get(m_axis.tkeep).bit_length()
                answer += ctx.get(m_axis.tdata).to_bytes(8, "little")[:length]
            await ctx.tick()
            elapsed += sent > 0 or not beats
            if ended or elapsed == cycles:
                ctx.set(s_axis.tvalid, 0)
                ctx.set(s_axis.tdata, 0)  # a few registers follow this in every cycle
                return response(answer) if ended else None
        raise TimeoutError("the core hangs")

    async def pulse_reset(self, ctx):
        """Reset the core for one cycle."""
        ctx.set(self._reset, 1)
        await ctx.tick()
        ctx.set(self._reset, 0)

    async def reset(self, ctx):
        """Reset the core, seed it, and wait until it is idle."""
        await self.pulse_reset(ctx)
        await self.seed(ctx)
        await self.idle(ctx)

    async def idle(self, ctx):
        """Wait until the core would take a request."""
        for cycle in count():
            if ctx.get(self.circuit.s_axis.tready):
                return
            assert cycle < LIMIT
            await ctx.tick()


class Case(NamedTuple):
    """A method of ``Packets``, its arguments, and the response that is due."""

    operation: str
    arguments: list
    expected: tuple  # the status, the command, the restarts and the body


def signing(p, rng, message, restarts, sk=None):
    """Return a key, a randomizer and a trace, with so many restarts if a few tries find that."""
    sk = sk or rng.randbytes(p.salt_bytes)
    expanded = reference.expand_sk(p, sk)
    for _ in range(25 if p.k * p.o == p.m else 1):
        randomizer = rng.randbytes(p.salt_bytes)
        trace = reference.trace_sign(p, expanded, message, randomizer)
        if len(trace.attempts) == 1 + restarts:
            break
    return sk, randomizer, trace


def cases(core, seed):
    """Return a request of every kind that a core knows, with the reference's answers."""
    p, rng, operations = core.params, random.Random(seed), core.options["operations"]
    message = rng.randbytes(rng.choice([0, 5, 135, 136, 137, 300]))
    sk, randomizer, trace = signing(p, rng, message, restarts=seed % 2)
    pk, signature = reference.compact_key_gen(p, sk)[0], trace.signature
    restarts, slot = len(trace.attempts) - 1, core.options["key_slots"] - 1
    forged = bytes([signature[0] ^ 1]) + signature[1:]
    verdict = not reference.verify(p, reference.expand_pk(p, pk), forged, message)
    found = [
        Case("keygen", [sk], (0, 1, 0, pk)),
        Case("sign", [sk, message, randomizer], (0, 2, restarts, signature)),
        Case("verify", [pk, forged, message], (verdict, 3, 0, b"")),
        Case("verify", [pk, signature, message], (0, 3, 0, b"")),
    ]
    found = [case for case in found if case.operation in operations]
    if slot < 0:
        return found
    other, loaded = rng.randbytes(p.salt_bytes), (0, 4, 0, b"")
    if "keygen" in operations:
        found.append(Case("load_key", [slot, other], loaded))
        found.append(Case("generate_key", [slot, sk], (0, 5, 0, pk)))
    else:
        found.append(Case("load_key", [slot, sk], loaded))
    if slot > 0:
        found += [Case("load_key", [0, other], loaded), Case("zeroise", [0], (0, 7, 0, b""))]
    return [*found, Case("sign", [slot, message, randomizer], (0, 6, restarts, signature))]


def packet_of(core, case):
    return getattr(core.packets, case.operation)(*case.arguments)


def predicted(core, case):
    """Return the cycles in each phase that the core predicts for a case."""
    message = {"sign": 1, "verify": 2}.get(case.operation)
    _, command, restarts, _ = case.expected
    length = 0 if message is None else len(case.arguments[message])
    inputs = {"message_bytes": length, "restarts": restarts, "from_slot": command == 6}
    return core.predict(case.operation, **inputs).phases
