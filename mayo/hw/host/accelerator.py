"""The base of the accelerators: a blueprint with its simulator, its Verilog and the flows."""

import inspect
import textwrap
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self, TypeVar, overload

from mayo._support.files import PathLike
from mayo._support.inputs import boolean, one_of
from mayo._support.tables import Table, Tabular
from mayo.errors import InvalidValue, WrongResult
from mayo.hw import asic
from mayo.hw.fpga import routing, synthesis
from mayo.hw.host import heading
from mayo.hw.host.blueprint import Blueprint
from mayo.hw.host.device import BaseDevice
from mayo.hw.host.examples import example, example_request
from mayo.hw.host.module_names import check_module_name
from mayo.hw.host.options import Option, declared
from mayo.hw.host.protocol import response
from mayo.hw.host.results import Run
from mayo.hw.lib.commands import Command, Status
from mayo.hw.sim.probe import Hook
from mayo.hw.sim.simulation import SIMULATORS, Session, Simulation
from mayo.hw.verilog.design import Design
from mayo.hw.verilog.vivado import with_port_attributes
from mayo.registry import AnyParams

if TYPE_CHECKING:
    from amaranth.lib.wiring import Component

MESSAGE_BYTES = 32  # of the message that cycles are given for, unless another is named
TARGETS = (*synthesis.TARGETS, "asic")
SIMULATOR = Option(
    str, "the simulator (default: the first that can run)", choices=SIMULATORS, name="simulator"
)


class BaseAccelerator(Tabular):
    """A generated core. A scheme adds its constructor, its operations and their packets.

    ``blueprint`` and ``design`` are for the toolkit's own tools, and may change in any release.
    """

    scheme: ClassVar[str]
    OPERATIONS: ClassVar[tuple[str, ...]]  # all that a core of this scheme can have
    OPTIONS: ClassVar[dict[str, Option]]
    SHORTHANDS: ClassVar[dict[str, Option]] = {}  # what ``from_options`` takes besides

    def __init__(self, blueprint: Blueprint[Any], simulator: str | None) -> None:
        if simulator is not None:
            one_of(simulator, SIMULATORS, "the simulator")
        self.blueprint, self._simulator = blueprint, simulator

    @classmethod
    def from_options(cls, p: Any, **options: Any) -> Self:
        """Return a core that serves ``p``, given any of ``OPTIONS`` and ``SHORTHANDS``."""
        return cls(p, **options)

    @cached_property
    def design(self) -> Design:
        """The circuit as the simulators and the flows take it."""
        label = f"the {self.scheme} core for {self.blueprint.set_names}"
        return Design(label, self.blueprint.build, tuple(self.blueprint.side_ports))

    @cached_property
    def _simulation(self) -> Simulation:
        return Simulation(self.design, self._simulator)

    @property
    def options(self) -> dict[str, Any]:
        """The design-time options, with every default filled in."""
        return dict(self.blueprint.options)

    @property
    def operations(self) -> tuple[str, ...]:
        """Those of "keygen", "sign" and "verify" that this core was built with."""
        return self.blueprint.operations

    def security_warnings(self) -> list[str]:
        """Return why the core's sets should not be used, or nothing if all meet their levels."""
        return list(self.blueprint.warnings)

    @contextmanager
    def _session(
        self,
        *,
        vcd: PathLike | None,
        force: bool,
        on_cycle: Hook | None = None,
        seeded: bool = True,
    ) -> Iterator[Session]:
        """Start the circuit from reset, and seed any generator of masks unless told not to."""
        needs_entropy = boolean(seeded, "seeded") and self.blueprint.entropy_words
        with self._simulation.session(vcd=vcd, force=force, on_cycle=on_cycle) as session:
            if needs_entropy:
                BaseDevice(self.blueprint, session).supply_entropy()
            yield session

    def simulate(
        self, p: AnyParams, packet: bytes, *, vcd: PathLike | None = None, force: bool = False
    ) -> Run[Any]:
        """Simulate one well-formed request for the set ``p``, from reset."""
        with self._session(vcd=vcd, force=force) as session:
            for port, value in self.blueprint.side_inputs(p, packet).items():
                session.set_port(port, value)
            return BaseDevice(self.blueprint, session).run(p, packet)

    def component(self) -> "Component":
        """Return a new Amaranth component of the core, for use in a design of your own."""
        self.blueprint.warn()
        return self.blueprint.build()

    def verilog(self, *, name: str) -> str:
        """Return the core's Verilog. Its top module is ``name``, which prefixes the others."""
        check_module_name(name)
        self.blueprint.warn()
        verilog = with_port_attributes(self.design.documented_verilog(name))
        return heading.heading(*heading.description(self.blueprint)) + verilog

    @overload
    def synthesize(self, *, target: Literal["xc7", "ecp5"] = "xc7") -> synthesis.Synthesis: ...

    @overload
    def synthesize(
        self,
        *,
        target: Literal["asic"],
        liberty: asic.Liberty = None,
        exclude_cells: asic.Patterns = (),
    ) -> asic.AsicSynthesis: ...

    @overload
    def synthesize(
        self, *, target: str, liberty: asic.Liberty = None, exclude_cells: asic.Patterns = ()
    ) -> synthesis.Synthesis | asic.AsicSynthesis: ...

    def synthesize(
        self,
        *,
        target: str = "xc7",
        liberty: asic.Liberty = None,
        exclude_cells: asic.Patterns = (),
    ) -> synthesis.Synthesis | asic.AsicSynthesis:
        """Estimate area and delay with Yosys, without routing.

        "xc7" (Xilinx 7-series) and "ecp5" give a ``Synthesis``. "asic" gives an ``AsicSynthesis``,
        for the cells and SRAMs in the files ``liberty``, or else for a generic library. It leaves
        out the cells whose names match a pattern of ``exclude_cells``, such as "*_lpflow_*".
        """
        blocks = self.blueprint.blocks
        if one_of(target, TARGETS, "the target") == "asic":
            return asic.synthesize(self.design, blocks, liberty, exclude_cells)
        if liberty is not None:
            raise InvalidValue(f"Liberty files are for the target asic, not for {target}")
        if exclude_cells:
            raise InvalidValue(f"cells are excluded for the target asic, not for {target}")
        return synthesis.synthesize(self.design, blocks, target)

    def energy(
        self, *, liberty: asic.Liberty, exclude_cells: asic.Patterns = (), progress: bool = False
    ) -> asic.Energy:
        """Model each operation's energy as an ASIC, by simulating the gates that it maps to.

        The gates' own results are checked against the reference.
        """
        blueprint, p, message = self.blueprint, self.blueprint.sets[0], bytes(MESSAGE_BYTES)
        meter = asic.energy_meter(self.design, blueprint.blocks, liberty, exclude_cells)
        operands = example(p, message)
        due = {"keygen": operands.public_key, "sign": operands.signature, "verify": b""}
        for name in self.operations:
            packet = example_request(blueprint, p, Command.of(name), operands, message)
            expected = blueprint.expected_cycles(p, name)
            limit = blueprint.longest_cycle_limit(len(packet))
            answer = response(
                meter.run(name, packet, expected=expected, limit=limit, progress=progress)
            )
            if (answer.status, answer.payload) != (Status.OK, due[name]):
                raise WrongResult(f"{name} differs from the reference in the gates of {self!r}")
        return meter.energy()

    def route(
        self,
        *,
        device: str = routing.DEFAULT_DEVICE,
        grade: int = routing.DEFAULT_GRADE,
        seed: int = routing.DEFAULT_SEED,
        progress: bool = True,
    ) -> routing.Routing:
        """Place and route for a Lattice ECP5 of a speed ``grade``. It takes minutes, and is cached.

        A design that does not fit raises ``InvalidValue`` before it is placed.
        """
        self.blueprint.warn()
        blocks = self.blueprint.blocks
        routed = routing.route(
            self.design, blocks, device=device, grade=grade, seed=seed, progress=progress
        )
        return heading.with_warnings(routed, self.blueprint)

    def tables(self) -> list[Table]:
        rows = [*self.options.items(), *self.blueprint.resources().items()]
        return [Table(self.design.label, ("option", "value"), rows)]

    def __getstate__(self) -> dict[str, object]:
        """Leave out what was built, so that a copy or a worker process builds its own."""
        built = ("design", "_simulation")
        return {name: value for name, value in vars(self).items() if name not in built}

    def __repr__(self) -> str:
        blueprint = self.blueprint
        separator = ":" if blueprint.serves_several_sets else ","
        return f"<{type(self).__name__} for {blueprint.set_names}{separator} {blueprint.settings}>"


def require_core(core: object) -> None:
    """Refuse an argument that is no accelerator."""
    if not isinstance(core, BaseAccelerator):
        raise TypeError(f"the core must be an accelerator, not {type(core).__name__}")


A = TypeVar("A", bound=BaseAccelerator)


def configured_by(configuration: type) -> Callable[[type[A]], type[A]]:
    """Make a configuration's options the ``OPTIONS`` of a core, and show them to ``help``.

    The class's constructor must take its sets, ``simulator`` and ``**options``, in that order.
    """

    def decorate(cls: type[A]) -> type[A]:
        cls.OPTIONS = declared(configuration)
        signature = inspect.signature(cls.__init__)
        this, sets, simulator, _ = signature.parameters.values()
        keywords = [
            simulator.replace(name=name, default=option.default, annotation=option.annotation)
            for name, option in cls.OPTIONS.items()
        ]
        shown = signature.replace(parameters=[this, sets, *keywords, simulator])
        cls.__init__.__signature__ = shown  # type: ignore[attr-defined]
        entries = [_help_entry(option) for option in (*cls.OPTIONS.values(), SIMULATOR)]
        cls.__doc__ = "\n".join([inspect.getdoc(cls) or "", "", *entries])
        return cls

    return decorate


def _help_entry(option: Option) -> str:
    text = f"{option.name:11} {option.description}"
    if option.choices:
        text += f". Choices: {', '.join(option.choices)}"
    return textwrap.fill(text, 92, subsequent_indent=" " * 12)
