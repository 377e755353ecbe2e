"""The base of the accelerators: a blueprint with its simulator, its Verilog and the flows."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self, overload

from mayo._support.files import PathLike
from mayo._support.formats import Document
from mayo._support.inputs import boolean, one_of
from mayo._support.tables import Table, Tabular
from mayo.errors import InvalidValue
from mayo.hw import asic
from mayo.hw.fpga import routing, synthesis
from mayo.hw.host import energy, heading
from mayo.hw.host.blueprint import Blueprint
from mayo.hw.host.device import BaseDevice
from mayo.hw.host.module_names import check_module_name
from mayo.hw.host.operations import Operations
from mayo.hw.host.options import Option
from mayo.hw.host.results import Run
from mayo.hw.sim.probe import Hook
from mayo.hw.sim.simulation import SIMULATORS, Session, Simulation
from mayo.hw.verilog.design import Design
from mayo.hw.verilog.vivado import with_port_attributes
from mayo.registry import AnyParams

if TYPE_CHECKING:
    from amaranth.lib.wiring import Component

TARGETS = (*synthesis.TARGETS, "asic")
SIMULATOR = Option(
    str, "the simulator (default: the first that can run)", choices=SIMULATORS, name="simulator"
)


class BaseAccelerator(Tabular):
    """A generated core. ``for_set`` gives its operations, and a scheme adds its constructor.

    ``blueprint``, ``design``, ``start`` and ``simulate`` are for the toolkit's own tools, and may
    change in any release.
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
    def from_options(cls, sets: Sequence[Any], **options: Any) -> Self:
        """Return a core that serves these sets, given any of ``OPTIONS`` and ``SHORTHANDS``."""
        return cls(sets, **options)  # type: ignore[arg-type]

    @cached_property
    def design(self) -> Design:
        """The circuit as the simulators and the flows take it."""
        label = f"the {self.scheme} core for {self.blueprint.set_names}"
        return Design(label, self.blueprint.build, tuple(self.blueprint.side_ports))

    @cached_property
    def _simulation(self) -> Simulation:
        return Simulation(self.design, self._simulator)

    @property
    def sets(self) -> tuple[AnyParams, ...]:
        """The parameter sets that the core serves. A request names one by its place here."""
        return self.blueprint.sets

    def for_set(self, p: AnyParams) -> "BoundCore":
        """Return the core's operations for one of its ``sets``. They all share one circuit."""
        return BoundCore(self, p)

    @property
    def options(self) -> dict[str, Any]:
        """The design-time options, with every default filled in."""
        return dict(self.blueprint.options)

    @property
    def operations(self) -> tuple[str, ...]:
        """Those of "keygen", "sign" and "verify" that this core was built with."""
        return self.blueprint.operations

    def security_warnings(self) -> list[str]:
        """Return why the core should not be used: a set below its level, or masks that are off."""
        return list(self.blueprint.warnings)

    @contextmanager
    def start(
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
        with self.start(vcd=vcd, force=force) as session:
            session.set_ports(self.blueprint.side_inputs(p, packet))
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
        return self.for_set(self.blueprint.only_set).energy(
            liberty=liberty, exclude_cells=exclude_cells, progress=progress
        )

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
        return f"<{type(self).__name__} for {blueprint.set_names}: {blueprint.settings}>"


class BoundCore(Operations[AnyParams]):
    """What ``core.for_set(p)`` returns: the simulated ``core`` as an ``Implementation`` of a set.

    This is how the tools use the cores of every scheme alike.
    """

    def __init__(self, core: BaseAccelerator, p: AnyParams) -> None:
        core.blueprint.require(p)
        self.core, self._set = core, p

    @property
    def _core(self) -> BaseAccelerator:
        return self.core

    @property
    def options(self) -> dict[str, Any]:
        """The core's design-time options."""
        return self.core.options

    @property
    def operations(self) -> tuple[str, ...]:
        """Those of "keygen", "sign" and "verify" that the core was built with."""
        return self.core.operations

    def energy(
        self, *, liberty: asic.Liberty, exclude_cells: asic.Patterns = (), progress: bool = False
    ) -> asic.Energy:
        """Model the energy of this set's operations, as ``core.energy`` does for a core of one."""
        return energy.of_operations(
            self.core.blueprint,
            self.core.design,
            self.params,
            liberty=liberty,
            exclude_cells=exclude_cells,
            progress=progress,
        )

    def describe(self) -> Document:
        """Return what a report says of the set and the build, whose options list several sets."""
        sets, options = self.core.sets, self.options
        if len(sets) > 1:
            options = {"sets": [p.name for p in sets]} | options
        return {"set": self.params.name, "options": options}

    def __repr__(self) -> str:
        return f"<{self.params.name} on {self.core!r}>"


def require_core(core: object) -> None:
    """Refuse an argument that is no accelerator."""
    if not isinstance(core, BaseAccelerator):
        hint = ": give the whole core, not its for_set(p)" if isinstance(core, BoundCore) else ""
        raise TypeError(f"the core must be an accelerator, not {type(core).__name__}{hint}")
