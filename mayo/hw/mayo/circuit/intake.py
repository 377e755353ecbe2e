"""The intake: the unit that reads the request and hashes, beside the vector engine.

It runs the routines of ``routines.py``, each a list of moves of 64-bit words from a source to a
sink. A move is decoded in the ROM, so that every handshake is a few flip-flops and one or two LUTs.
"""

from itertools import accumulate, chain

from amaranth import Cat, Module, Mux, Signal, Value
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from mayo.hw.lib.expressions import lookup, registered, select, wire
from mayo.hw.lib.folded_keccak import FoldedShake256
from mayo.hw.lib.framing import REQUEST_WORD
from mayo.hw.lib.memories import Queue, rom
from mayo.hw.lib.ring_keccak import RingShake256
from mayo.hw.lib.serial_keccak import SerialShake256
from mayo.hw.lib.sharing import Platform
from mayo.hw.lib.timing import BEAT_BYTES, FOLDED_KECCAK_WIDTHS, SERIAL_KECCAK_WIDTH, beats
from mayo.hw.mayo.circuit.moves import (
    DIGEST_WORD,
    FROM_REQUEST,
    Transfer,
    encode,
    replace_word,
    word_of,
    word_write,
)
from mayo.hw.mayo.circuit.sets import chosen_by_set, constant_by_set, set_port, shifted
from mayo.hw.mayo.config import Config
from mayo.hw.mayo.protocol import KEY_HASH_BYTES, KEY_HASH_WORDS
from mayo.hw.mayo.routines import (
    ProtectedRoutine,
    Routine,
    Sink,
    Source,
    kept_key_words,
    routines,
    scalar_words,
    target_bytes,
)


class Intake(wiring.Component):
    """Run one routine at a time.

    Latency: see ``cycles.intake.routine_cycles``. Throughput: 1 word per cycle.

    Ports:
        request: In, a stream of ``REQUEST_WORD``: what follows the request's header.
        start: In(1), a pulse while ``busy`` is low.
        set: In, the number of the job's set. Its values are in the low bits of each register.
        routine: In, the ``Routine`` that ``start`` begins.
        prehashed: In(1), with ``start``: the request has a digest in the place of its message.
        busy: Out(1), from a register. It is high from the cycle after ``start`` until the last
            write has been shown, and after a reset while the hash clears its RAM.
        ctr: In(8), the number of the attempt at signing.
        scalars: Out, the scalar memory's write port, from registers.
        P3: Out, a stream of 64-bit words. Its handshake is the request's, with no register.
        receiving: In(1), high until the request has ended. ``commit`` waits for that.
        key: In, the seed in the request's key slot.
        commit: Out(1), high when that slot is to take ``seed``.
        seed, salt: Out, registers that are valid while ``busy`` is low.
        public_seed, target: Out, registers that hold once they are written.
        key_hash: In, the pinned one, if the core has it.
        key_matches: Out, a bit for each word of that which the request's key's hash has equalled.
        digest_word: Out, only under a guard: each word of the digest, as it is taken.
    """

    def __init__(self, config: Config, **ports: wiring.Member) -> None:
        self._config = config
        self._routines = [
            [routines(view, prehashed=prehashed) for prehashed in (False, True)]
            for view in config.views
        ]
        tables = [table for of_set in self._routines for table in of_set]
        moves = [move for table in tables for routine in table.values() for move in routine]
        self._seed_words = [beats(p.secret_key_bytes) for p in config.sets]  # and a salt's
        self._target_words = [beats(target_bytes(p)) for p in config.sets]
        seed_bits = 64 * max(self._seed_words)
        self._sources = {move.source for move in moves}
        self._longest = max(move.words for move in moves)
        self._shake = self._hash()
        self._clears = "clearing" in self._shake.signature.members
        self._codes = [*Routine, *ProtectedRoutine] if config.guarded else [*Routine]
        if config.guarded:
            ports["digest_word"] = Out(DIGEST_WORD)
        super().__init__(
            {
                "request": In(stream.Signature(REQUEST_WORD)),
                "start": In(1),
                "set": set_port(config),
                "routine": In(Routine),
                "prehashed": In(1),
                "busy": Out(1, init=self._clears),
                "ctr": In(8),
                "scalars": Out(word_write(scalar_words(config))),
                "P3": Out(stream.Signature(64)),
                "receiving": In(1),
                "key": In(seed_bits),
                "commit": Out(1),
                "seed": Out(seed_bits),
                "public_seed": Out(128),
                "salt": Out(seed_bits),
                "target": Out(64 * max(self._target_words)),
                "key_hash": In(8 * KEY_HASH_BYTES * config.pinned_key),
                "key_matches": Out(KEY_HASH_WORDS),
            }
            | ports
        )

    def _hash(self) -> wiring.Component:
        width = self._config.keccak_width
        if width in FOLDED_KECCAK_WIDTHS:
            return FoldedShake256(width)
        return SerialShake256() if width == SERIAL_KECCAK_WIDTH else RingShake256()

    def _further_sources(self) -> dict[Source, Value]:
        """Return the word of each source that a subclass adds."""
        return {}

    def _extend(self, m: Module, transfer: Transfer) -> None:
        """A subclass adds its sinks here."""

    def _add_control(
        self, m: Module, multiplexed: list[Source], number: Signal, moved: Signal
    ) -> data.View:
        """Step through the routine's moves and their words, and return the present move."""
        # Most routines are the same with a digest, and are stored once.
        by_number = [
            [tuple(table.get(code, [])) for code in self._codes for table in of_set]
            for of_set in self._routines
        ]
        distinct = list(dict.fromkeys(chain(*by_number)))
        encoded = [encode(list(moves), multiplexed) for moves in distinct]
        words = [word for routine in encoded for word in routine]
        fields = {name: range(max(word[name] for word in words) + 1) for name in words[0]}
        one_hot = {"source": Source.MASK.value + 1, "sink": Sink.REFRESH.value + 1}
        layout = data.StructLayout(fields | one_hot)
        in_block_ram = len(self._config.sets) > 1
        style, domain = ("block", "sync") if in_block_ram else ("logic", "comb")
        fetch = rom(m, "routines", layout, words, style=style).read_port(domain=domain)
        move = Signal(layout)
        following = Signal(range(len(words)))  # the address of the next move
        starting = Signal()
        counted_out = Signal()  # this is the last of the words that the move counts
        m.d.comb += [fetch.addr.eq(following), self._shake.stop.eq(counted_out & move.ends_hash)]

        message = move.source[Source.MESSAGE.value]
        done = wire(m, moved & Mux(message, self.request.payload.short, counted_out), "done")
        with m.If(moved):
            m.d.sync += [number.eq(number + 1), counted_out.eq(number == move.last_but_one)]
        with m.If(starting | done):
            m.d.sync += [move.eq(fetch.data), following.eq(following + 1)]
            m.d.sync += [number.eq(0), counted_out.eq(fetch.data.single)]
        with m.If(done & move.ends_routine):
            m.d.sync += move.eq(0)
        with m.If(self.start):
            starts = list(accumulate(map(len, encoded), initial=0))
            entries = [[starts[distinct.index(moves)] for moves in of_set] for of_set in by_number]
            called = Cat(self.prehashed, self.routine)
            entry = select([lookup(each, called) for each in entries], self.set)
            m.d.sync += following.eq(entry)
        if in_block_ram:  # which needs the address a cycle before `following` has it
            m.d.comb += fetch.addr.eq(Mux(self.start, entry, following + 1))
            m.d.comb += fetch.en.eq(self.start | starting | done)
        clearing = self._shake.clearing if self._clears else 0
        m.d.sync += starting.eq(self.start)
        m.d.sync += self.busy.eq(self.start | starting | move.running | clearing)
        return move

    def _add_handshakes(self, m: Module, transfer: Transfer) -> Signal:
        """Connect the streams. Return whether the source offers its word."""
        request, shake, reads, writes = self.request, self._shake, transfer.reads, transfer.writes
        message = reads(Source.MESSAGE)
        # A message of whole words ends with a word of no bytes, which is no beat of the request.
        empty = wire(m, message & request.payload.short & (request.payload.bytes == 0), "empty")
        waiting = reads(*FROM_REQUEST) & ~request.valid & ~empty
        if self._clears and Source.KEPT_KEY in self._sources:
            waiting |= reads(Source.KEPT_KEY) & shake.clearing  # so moves never overlap
        offered = wire(m, ~waiting & ~(reads(Source.SHAKE) & ~shake.o.valid), "offered")
        stalled = writes(Sink.SHAKE) & ~shake.i.ready | writes(Sink.P3) & ~self.P3.ready
        doubtful = wire(m, self.receiving & ~reads(Source.SLOT), "doubtful")
        wanted = ~stalled & ~(writes(Sink.SLOT) & doubtful)
        m.d.comb += [
            transfer.moved.eq(transfer.move.running & offered & wanted),
            request.ready.eq(reads(*FROM_REQUEST) & ~stalled),
            self.commit.eq(writes(Sink.SLOT) & ~doubtful),
            self.P3.valid.eq(writes(Sink.P3) & request.valid),
            self.P3.payload.eq(request.payload.data),
            shake.i.valid.eq(writes(Sink.SHAKE) & ~waiting),
            shake.i.payload.data.eq(transfer.word),
            shake.i.payload.last.eq(
                message & request.payload.short | reads(Source.END, Source.CTR, Source.KEY_END)
            ),
            shake.i.payload.bytes.eq(Mux(message, request.payload.bytes, reads(Source.CTR))),
        ]
        if not shake.o.signature.always_ready:
            m.d.comb += shake.o.ready.eq(reads(Source.SHAKE))
        with m.If(reads(Source.KEY_END)):
            odd_bytes = constant_by_set(
                self._config, self.set, lambda view: view.params.public_key_bytes % BEAT_BYTES
            )
            m.d.comb += shake.i.payload.bytes.eq(odd_bytes)
        with m.If(reads(Source.CTR)):
            m.d.comb += shake.i.payload.data[:8].eq(self.ctr)
        return offered

    def _add_registers(
        self, m: Module, transfer: Transfer, offered: Signal, digest: Signal
    ) -> None:
        """Shift words into the registers. One that is hashed takes back each word that it gives."""
        word, hashing = transfer.word, self._shake.i.ready
        sets = self._config.sets
        for register, lengths, sink, source in [
            (self.seed, self._seed_words, Sink.SEED, Source.SEED),
            (digest, [beats(p.digest_bytes) for p in sets], Sink.DIGEST, Source.DIGEST),
            (self.salt, self._seed_words, Sink.SALT, Source.SALT),
            (self.public_seed, [beats(p.pk_seed_bytes) for p in sets], Sink.PUBLIC_SEED, None),
            (self.target, self._target_words, Sink.TARGET, None),
        ]:
            rotating = transfer.reads(source) & hashing if source else 0
            with m.If(transfer.writes(sink) & offered | rotating):
                if source is None and len(set(lengths)) > 1:  # this way needs no multiplexer
                    replace_word(m, register, transfer.number, word)
                else:
                    m.d.sync += register.eq(shifted(self.set, register, word, lengths))

        # A signature's salt is its last bytes, which need not start on a word.
        previous = Signal(64)
        unused = [-p.signature_bytes % BEAT_BYTES for p in sets]
        with m.If(transfer.writes(Sink.SIGNATURE) & offered):
            both = Cat(previous, word)
            aligned = chosen_by_set(self.set, unused, lambda count: both[64 - 8 * count :][:64])
            salt = shifted(self.set, self.salt, aligned, self._seed_words)
            m.d.sync += [previous.eq(word), self.salt.eq(salt)]

        storing = transfer.writes(Sink.SCALARS, Sink.SIGNATURE, Sink.REFRESH)
        m.d.sync += [
            self.scalars.valid.eq(storing & offered),
            self.scalars.address.eq(transfer.move.address + transfer.number),
            self.scalars.data.eq(Mux(storing & ~transfer.reads(Source.ZERO), word, 0)),
        ]

    def _pin_key(self, m: Module, transfer: Transfer, offered: Signal, kept: Queue) -> None:
        """Keep the public key while it is hashed, and compare that hash with the port's."""
        m.submodules.public_key = kept
        m.d.comb += [
            kept.i.payload.eq(self.request.payload.data),
            kept.i.valid.eq(transfer.moved & transfer.reads(Source.KEY, Source.KEY_END)),
            kept.o.ready.eq(transfer.moved & transfer.reads(Source.KEPT_KEY)),
        ]
        m.d.comb += [self.P3.valid.eq(transfer.writes(Sink.P3)), self.P3.payload.eq(kept.o.payload)]
        hashed = Mux(transfer.writes(Sink.PIN), self._shake.o.payload, 0)  # and no secret
        difference = hashed ^ word_of(self.key_hash, transfer.number)
        equal = registered(m, difference, "difference") == 0
        with m.If(registered(m, transfer.writes(Sink.PIN) & offered, "comparing")):
            m.d.sync += self.key_matches.eq(Cat(equal, self.key_matches))

        if self._config.hardened:
            # No word of a wrong key may stay anywhere, or one fault could bring it into use later.
            with m.If(~self.key_matches.all()):
                m.d.comb += self.P3.payload.eq(0)
            with m.If(transfer.reads(Source.ZERO)):
                m.d.comb += [kept.i.payload.eq(0), kept.i.valid.eq(1)]

    def elaborate(self, platform: Platform | None) -> Module:
        m = Module()
        m.submodules.keccak = self._shake
        number, word, moved = (
            Signal(range(self._longest), name="number"),
            Signal(64, name="word"),
            Signal(),
        )
        digest = Signal(8 * max(p.digest_bytes for p in self._config.sets))
        words: dict[Source, Value] = {
            Source.SHAKE: self._shake.o.payload,
            Source.REQUEST: self.request.payload.data,
            Source.DIGEST: digest[:64],
            Source.SALT: self.salt[:64],
            Source.SEED: self.seed[:64],
            Source.SLOT: word_of(self.key, number),
        } | self._further_sources()
        kept_key = None
        if self._config.pinned_key:
            kept_key = Queue(64, kept_key_words(self._config))
            words[Source.KEPT_KEY] = kept_key.o.payload
        multiplexed = [source for source in words if source in self._sources]
        move = self._add_control(m, multiplexed, number, moved)
        m.d.comb += word.eq(select([words[source] for source in multiplexed], move.choice))

        transfer = Transfer(move, number, word, moved)
        offered = self._add_handshakes(m, transfer)
        self._add_registers(m, transfer, offered, digest)
        if kept_key:
            self._pin_key(m, transfer, offered, kept_key)
        if self._config.guarded:
            m.d.comb += self.digest_word.eq(Cat(moved & transfer.writes(Sink.DIGEST), word))
        self._extend(m, transfer)
        return m
