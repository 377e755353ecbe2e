"""The guard, which stands between the ports and the engine. A protected core has it twice."""

from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from mayo.hw.lib.axis import AXI_STREAM
from mayo.hw.lib.commands import SLOT_BITS, WITH_DIGEST
from mayo.hw.lib.expressions import cut, select, wire
from mayo.hw.lib.framing import REQUEST_WORD
from mayo.hw.mayo.circuit.forms import named_set, request_reader
from mayo.hw.mayo.circuit.guarded.escrow import BEAT, Escrow
from mayo.hw.mayo.circuit.guarded.stepper import Stepper
from mayo.hw.mayo.circuit.guarded.vault import order_layout
from mayo.hw.mayo.circuit.moves import DIGEST_WORD
from mayo.hw.mayo.config import Config
from mayo.hw.mayo.isa import Job, Phase
from mayo.hw.mayo.protocol import side_ports
from mayo.hw.mayo.script import Op, Page

_FROM_REQUEST = Op.STIR, Op.RECEIVE, Op.RECEIVE_SECOND
_PASSING = Op.RECEIVE_DIGEST, Op.PASS
_FEEDING = Op.FEED, Op.FEED_SECOND  # by share
_STORING = Op.RECEIVE, Op.RECEIVE_SECOND, Op.RECEIVE_SIDE, Op.RECEIVE_DIGEST, Op.COPY, Op.SWEEP


def control_layout(config: Config) -> data.StructLayout:
    """Return the layout of what the guard tells the engine, the masks and the core's ports."""
    return data.StructLayout(
        {
            "stopped": 1,  # the engine is held in reset
            "job": Job,
            "command": 8,
            "prehashed": 1,
            "set": range(len(config.sets)),
            "phase": Phase,
            "shows_engine": 1,  # the engine's phase is shown in the place of that
            **dict.fromkeys(("stir", "key_masks", "warm_up", "take_mask"), 1),
            "releasing": 1,  # the response may leave the core
            "progress": 1,  # it does not wait for the engine
            **dict.fromkeys(("side_ready", "side_refused"), 1),
        }
    )


class Guard(wiring.Component):
    """Carry out ``script.py``. ``copy`` is this one's bit in a step's ``recorded_by``.

    Latency: see ``cycles.guarded``. Throughput: 1 word per cycle.

    Ports:
        s_axis: In, the requests.
        response: Out, a stream of ``BEAT``. Without ``control.releasing`` it is only compared.
        control: Out, see ``control_layout``.
        seeded: In(1), without which a masked core refuses a request that has a secret.
        request: Out, a stream of ``REQUEST_WORD`` for the engine.
        beats: In, a stream of ``BEAT`` from the engine, which is always ready.
        digest, finished: In, the engine's.
        order: Out, for this copy's vault.
        to_vault: Out(64), each share's input.
        from_vault: In(64), each share's word.
        occupied, locked, slot_sets: In, that vault's.

    It also has the inputs of the side port, if the core has.
    """

    def __init__(self, config: Config, escrow_beats: int, copy: int) -> None:
        self._config, self._copy, slots = config, copy, config.key_slots
        self._reader, self._escrow = request_reader(config), Escrow(escrow_beats)
        self._escrow_beats = escrow_beats
        self.side_inputs = {
            name: In(port.bits)
            for name, port in side_ports(config).items()
            if name.startswith("side") and port.direction == "in"
        }
        super().__init__(
            {
                "s_axis": In(AXI_STREAM),
                "response": Out(stream.Signature(BEAT)),
                "control": Out(control_layout(config)),
                "seeded": In(1),
                "request": Out(stream.Signature(REQUEST_WORD)),
                "beats": In(stream.Signature(BEAT, always_ready=True)),
                "digest": In(DIGEST_WORD),
                "finished": In(1),
                "order": Out(order_layout(config)),
                "to_vault": Out(64).array(config.shares),
                "from_vault": In(64).array(config.shares),
                **dict.fromkeys(("occupied", "locked"), In(slots)),
                "slot_sets": In(data.ArrayLayout(range(len(config.sets)), slots)),
            }
            | self.side_inputs
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.reader = reader = self._reader
        m.submodules.escrow = self._escrow
        wiring.connect(m, wiring.flipped(self.s_axis), reader.i)
        for port in ("seeded", "occupied", "locked", "slot_sets"):
            if port in reader.signature.members:
                m.d.comb += getattr(reader, port).eq(Value.cast(getattr(self, port)))

        stepper = Stepper(m, self._config, self._escrow_beats, self.control.set)
        self._give_control(m, stepper)
        self._order_vault(m, stepper)
        self._respond(m, stepper)
        self._walk(m, stepper, can_feed=self._feed_engine(m, stepper))
        if self._config.side_port:
            self._serve_side_port(m, stepper)
        return m

    def _walk(self, m: Module, stepper: Stepper, can_feed: Value) -> None:
        """Say what each step waits for, and where the script branches."""
        reader, held, does = self._reader, self._escrow.o, stepper.does
        awaited = {
            (Op.LISTEN,): self.s_axis.tvalid,
            (Op.AWAIT_END,): ~reader.busy,
            _FROM_REQUEST: reader.o.valid,
            (Op.RECEIVE_DIGEST,): self.digest.valid,
            _FEEDING: can_feed,
            (Op.RECORD, Op.PASS): self._escrow.complete,
            (Op.AWAIT_FINISH,): self.finished,
            (Op.COMPARE, Op.SEND): held.valid & held.ready & held.payload.last,
            (Op.ANSWER,): self.response.ready,
        }
        lacking = Cat(does(*ops) & ~condition for ops, condition in awaited.items())
        m.d.comb += [stepper.moved.eq(~lacking.any()), reader.listening.eq(does(Op.LISTEN))]
        with m.If((stepper.step.refusable | does(Op.DISPATCH)) & reader.status.any()):
            stepper.refuse()
        with m.Elif(does(Op.DISPATCH)):
            stepper.dispatch(reader.command)

    def _give_control(self, m: Module, stepper: Stepper) -> None:
        reader, control, step, does = self._reader, self.control, stepper.step, stepper.does
        # A host may take its time, to send a beat or to take one.
        awaits_host = reader.busy & (~self.s_axis.tvalid | self.s_axis.tready) | does(Op.SEND)
        m.d.comb += [
            *(control[name].eq(step[name]) for name in ("stopped", "job", "phase", "shows_engine")),
            control.command.eq(reader.command),
            control.prehashed.eq(reader.command.matches(*WITH_DIGEST)),
            control.stir.eq(does(Op.STIR) & reader.o.valid),
            control.key_masks.eq(does(Op.KEY_MASKS)),
            control.warm_up.eq(does(Op.WARM_UP)),
            control.take_mask.eq(does(Op.WARM_UP) | step.masks & stepper.moved),
            control.releasing.eq(does(Op.SEND, Op.ANSWER)),
            control.progress.eq(step.stopped | awaits_host),
        ]
        with m.If(does(Op.DISPATCH) & ~reader.status.any()):
            m.d.sync += [
                control.set.eq(named_set(self._config, reader)),
                self.order.slot.eq(reader.set[:SLOT_BITS]),
            ]

    def _order_vault(self, m: Module, stepper: Stepper) -> None:
        order, step, does = self.order, stepper.step, stepper.does
        slot_page = wire(m, order.slot + Page.SLOT.value, "slot_page")
        m.d.comb += [
            order.source.eq(Mux(step.source == Page.SLOT, slot_page, step.source)),
            order.target.eq(Mux(step.target == Page.SLOT, slot_page, step.target)),
            order.word.eq(stepper.number),
            order.write.eq(does(*_STORING) & stepper.moved),
            order.keep.eq(does(Op.RECEIVE_SECOND, Op.COPY)),
            order.mask.eq(step.masks),
            order.sweep.eq(does(Op.SWEEP)),
            order.empty.eq(does(Op.EMPTY)),
            order.fill.eq(does(Op.FILL)),
            order.lock.eq(does(Op.LOCK)),
            order.set.eq(self.control.set),
        ]
        with m.If(does(Op.SWEEP)):
            m.d.comb += order.target.eq(stepper.number[len(order.word) :])
        for port, op in zip(self.to_vault, (Op.RECEIVE, Op.RECEIVE_SECOND), strict=False):
            with m.If(does(op)):
                m.d.comb += port.eq(self._reader.o.payload.data)
        with m.If(does(Op.RECEIVE_DIGEST)):
            m.d.comb += self.to_vault[0].eq(self.digest.data)

    def _feed_engine(self, m: Module, stepper: Stepper) -> Value:
        """Give the engine the vault's words, or the request's. Return whether a word can be fed."""
        incoming, request, does = self._reader.o, self.request, stepper.does
        # Each share has a register, which is zero unless it is fed: a multiplexer would see both.
        fed = [Signal(64, name=f"fed{share}") for share in range(self._config.shares)]
        full = Signal(name="feeding")
        can_feed = wire(m, ~full | request.ready, "can_feed")
        with m.If(can_feed | stepper.step.stopped):
            m.d.sync += full.eq(does(*_FEEDING))
            for register, word, op in zip(fed, self.from_vault, _FEEDING, strict=False):
                m.d.sync += register.eq(Mux(does(op), word, 0))

        passing = wire(m, does(*_PASSING), "passing")
        word = Mux(passing, incoming.payload, 0)
        for register in fed:
            word |= register
        m.d.comb += [
            request.payload.eq(word),
            request.valid.eq(full | passing & incoming.valid),
            incoming.ready.eq(does(*_FROM_REQUEST) | passing & request.ready),
        ]
        return can_feed

    def _respond(self, m: Module, stepper: Stepper) -> None:
        """Offer the response that the escrow holds, or a header of the guard's own."""
        escrow, reader, response, does = self._escrow, self._reader, self.response, stepper.does
        wiring.connect(m, wiring.flipped(self.beats), escrow.i)
        m.d.comb += [
            escrow.rewind.eq(stepper.step.stopped),
            escrow.recording.eq((stepper.step.recorded_by & self._copy).any()),
            escrow.reading.eq(does(Op.COMPARE, Op.SEND)),
            escrow.sweeping.eq(does(Op.SWEEP)),
            escrow.swept.eq(stepper.number),
            escrow.o.ready.eq(does(Op.COMPARE) | response.ready),
            response.valid.eq(escrow.o.valid | does(Op.ANSWER)),
            response.payload.eq(escrow.o.payload),
        ]
        with m.If(does(Op.ANSWER)):
            m.d.comb += [
                response.payload.data.eq(Cat(reader.status, reader.command)),
                response.payload.keep.eq(-1),
                response.payload.last.eq(1),
            ]

    def _serve_side_port(self, m: Module, stepper: Stepper) -> None:
        config, control, does = self._config, self.control, stepper.does
        missing = [Const(1)] * ((1 << len(self.side_slot)) - config.key_slots)
        refused = select([*self.locked, *missing], self.side_slot)
        side_set = self.side_set if len(config.sets) > 1 else Const(0)
        refused = wire(m, refused | (side_set >= len(config.sets)), "refused")
        was_refused = Signal(name="was_refused")
        with m.If(does(Op.LISTEN) & self.side_valid & ~self.s_axis.tvalid):
            m.d.sync += [self.order.slot.eq(self.side_slot), control.set.eq(side_set)]
            m.d.sync += was_refused.eq(refused)
            stepper.serve_side_port(refused)
        m.d.comb += [
            control.side_ready.eq(does(Op.ACKNOWLEDGE)),
            control.side_refused.eq(does(Op.ACKNOWLEDGE) & was_refused),
        ]
        # Not sooner, or the next try after an alarm would find its own lock.
        with m.If(does(Op.ACKNOWLEDGE) & ~was_refused):
            m.d.comb += self.order.lock.eq(self.side_lock)
        with m.If(does(Op.RECEIVE_SIDE)):
            shares = cut(self.side_key, len(self.side_key) // config.shares)
            for port, share in zip(self.to_vault, shares, strict=True):
                m.d.comb += port.eq(select(cut(share, 64), stepper.number))
