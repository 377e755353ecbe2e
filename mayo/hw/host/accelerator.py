"""The base of the accelerators: running a request, Verilog and synthesis."""

import inspect
import textwrap
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from numbers import Integral
from pathlib import Path
from typing import Any, ClassVar, TypeVar

import mayo
from mayo._support.files import PathLike
from mayo._support.inputs import brief
from mayo._support.notices import warn
from mayo._support.tables import Table, Tabular
from mayo.errors import InvalidValue
from mayo.hw import asic
from mayo.hw.fpga import routing, synthesis
from mayo.hw.host import heading as export
from mayo.hw.host.energy import Energy, energy
from mayo.hw.host.options import Option, declared
from mayo.hw.host.protocol import LENGTH_BITS, Command
from mayo.hw.host.requests import BaseDevice
from mayo.hw.host.results import Prediction, Run
from mayo.hw.sim.probe import Hook
from mayo.hw.sim.simulation import SIMULATORS, Simulation
from mayo.hw.verilog.design import Design
from mayo.registry import scheme_of

A = TypeVar("A", bound="BaseAccelerator")

MESSAGE_BYTES = 32  # of the message that cycles are given for, unless another is named
SIMULATOR = Option(
    str, "the simulator (default: the first that can run)", choices=SIMULATORS, name="simulator"
)


def configured_by(configuration: type) -> Callable[[type[A]], type[A]]:
    """Make a configuration's options the ``OPTIONS`` of a core, and show them to ``help``."""

    def decorate(cls: type[A]) -> type[A]:
        cls.OPTIONS = declared(configuration)
        signature = inspect.signature(cls.__init__)
        this, sets, simulator, _ = signature.parameters.values()
        keywords = [
            simulator.replace(name=x.name, default=x.default, annotation=x.annotation)
            for x in cls.OPTIONS.values()
        ]
        shown = signature.replace(parameters=[this, sets, *keywords, simulator])
        cls.__init__.__signature__ = shown  # type: ignore[attr-defined]
        lines = [_help(x) for x in (*cls.OPTIONS.values(), SIMULATOR)]
        cls.__doc__ = "\n".join([inspect.getdoc(cls) or "", "", *lines])
        return cls

    return decorate


def _help(option: Option) -> str:
    choices = f". Choices: {', '.join(option.choices)}" * bool(option.choices)
    text = f"{option.name:11} {option.description}{choices}"
    return textwrap.fill(text, 92, subsequent_indent=" " * 12)


class BaseAccelerator(Tabular, ABC):
    """A generated core. A scheme adds its configuration, latency model, fields and circuit.

    A configuration is a frozen dataclass with ``sets``, ``operations``, ``commands`` and
    ``options``.
    """

    scheme: ClassVar[str]
    OPERATIONS: ClassVar[tuple[str, ...]]
    OPTIONS: ClassVar[dict[str, Option]]
    SHORTHANDS: ClassVar[dict[str, Option]] = {}  # what ``bind`` takes besides
    _BLOCKS: ClassVar[dict[str, str]]  # the submodules that a synthesis reports
    _PHASES: ClassVar[tuple[str, ...]]
    _MAX_RESTARTS: ClassVar[int]
    _TAKES_SET: ClassVar[bool]  # whether each operation's first argument is a parameter set
    _DEVICE: ClassVar[type[BaseDevice]]
    _circuit: Callable[[Any], Any]  # configuration -> Amaranth component
    _fields: Callable[[Any, Command], dict[str, int]]  # a request's, with their lengths

    def __init__(self, config: Any, simulator: str | None) -> None:
        self._config, self._simulator = config, simulator
        self._design = Design(self._label, partial(self._circuit, config))
        self._simulation = Simulation(self._design, simulator)

    @classmethod
    def _for_set(cls, p: Any, **options: Any) -> "BaseAccelerator":
        """Return a core for one set, given any of the options and shorthands."""
        return cls(p, **options)

    @property
    def options(self) -> dict[str, Any]:
        """The design-time options, with every default filled in."""
        return self._config.options

    def security_warnings(self) -> list[str]:
        """Return why the core's sets should not be used, or nothing if all meet their levels."""
        sets = self._config.sets
        return list(dict.fromkeys(line for p in sets for line in scheme_of(p).security_warnings(p)))

    def warn(self) -> list[str]:
        warnings = self.security_warnings()
        for line in warnings:
            warn(line)
        return warnings

    def component(self) -> Any:
        """Return a new Amaranth component of the core, for use in a design of your own."""
        self.warn()
        return self._design.build()

    @contextmanager
    def session(
        self, *, vcd: PathLike | None = None, force: bool = False, on_cycle: Hook | None = None
    ) -> Iterator[Any]:
        """Start one simulation, and yield the device that takes any number of requests in it.

        ``vcd`` names a file for the waveform. ``on_cycle`` gets a ``Probe`` in each cycle.
        """
        with self._simulation.session(vcd=vcd, force=force, on_cycle=on_cycle) as session:
            yield self._DEVICE(self, session)

    def synthesize(self, *, target: str = "xc7", liberty: asic.Liberty = None) -> Any:
        """Estimate area and delay with Yosys, without routing.

        "xc7" (Xilinx 7-series) and "ecp5" give a ``Synthesis``. "asic" gives an ``AsicSynthesis``,
        for the cells and SRAMs in the files ``liberty``, or else for a generic library.
        """
        return synthesis.synthesize(self._design, self._BLOCKS, target, liberty)

    def energy(self, *, liberty: asic.Liberty, progress: bool = False) -> Energy:
        """Model each operation's energy as an ASIC, by simulating the gates that it maps to."""
        from mayo.hw.host.bound import BoundCore

        return energy(BoundCore.of(self), liberty, bytes(MESSAGE_BYTES), progress)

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
        choices: dict[str, Any] = {"device": device, "grade": grade, "seed": seed}
        warnings = self.warn()
        routed = routing.route(self._design, self._BLOCKS, **choices, progress=progress)
        return replace(routed, bitstream=export.bitstream_with(routed.bitstream, warnings))

    def export(
        self, folder: PathLike, *, name: str | None = None, force: bool = False
    ) -> list[Path]:
        """Write the Verilog, bus wrappers, a C driver and a testbench, and return their paths.

        ``name`` is that of the core's module, and begins every other name.
        """
        from mayo.hw.soc.package import write

        name = f"{self.scheme.lower()}_core" if name is None else name
        return write(self, folder, name, force=force)

    def tables(self) -> list[Table]:
        rows = [*self.options.items(), *self._resources().items()]
        return [Table(self._label, ("option", "value"), rows)]

    @abstractmethod
    def _resources(self) -> dict[str, int]:
        """Return the sizes that follow from the options by formula."""

    @abstractmethod
    def _model(self, p: Any, operation: str, **inputs: int) -> dict[str, int]:
        """Return each phase's cycles by formula, given ``message_bytes`` and ``restarts``."""

    @abstractmethod
    def _cycle_limit(self, p: Any, operation: str, packet_bytes: int) -> int:
        """Return the cycles after which a simulation counts as hung."""

    @abstractmethod
    def _profiled(self, run: Run[Any], cycles: Mapping[int, int]) -> Run[Any]:
        """Add the phases to a run, given the cycles for each value of the ``phase`` port."""

    @property
    def _label(self) -> str:
        return f"the {self.scheme} core for {', '.join(p.name for p in self._config.sets)}"

    @property
    def _settings(self) -> str:
        return ", ".join(f"{name}={value!r}" for name, value in self.options.items())

    def _verilog(self, name: str) -> str:
        export.check_module_name(name)
        self.warn()
        return export.heading(*self._description()) + self._design.verilog(name)

    def _description(self) -> list[str]:
        """Return the lines that say what a core is, and what its requests hold."""
        sets = ", ".join(f"{i}: {p.name}" for i, p in enumerate(self._config.sets))
        lines = [
            f"{self.scheme}, by mayo-toolkit {mayo.__version__}",
            f"sets {sets}",
            *export.labelled(self.security_warnings()),
            self._settings,
        ]
        for p in self._config.sets:
            lines.append(
                f"{p.name}: public key {p.public_key_bytes}, signature {p.signature_bytes} bytes"
            )
            for command in self._config.commands:
                fields = ", ".join(f"{name} {x}" for name, x in self._fields(p, command).items())
                lines.append(
                    f"  command {command.value}, {command.name.lower()}: {fields or 'no fields'}"
                )
        return lines

    def _check(self, p: Any, *operations: str) -> None:
        if p not in self._config.sets:
            names = ", ".join(x.name for x in self._config.sets)
            raise InvalidValue(f"this core was built for {names}, not for {p.name}")
        for operation in operations:
            if operation not in [x.name.lower() for x in self._config.commands]:
                offered = " or ".join(map(repr, self._config.operations))
                lack = "key generation" if operation == "keygen" else f"operation {operation!r}"
                raise InvalidValue(
                    f"the operation must be {offered}, not {operation!r}: this core has no {lack}"
                )

    def _predict(self, p: Any, operation: str, message_bytes: int, restarts: int) -> Prediction:
        self._check(p, operation)
        message_bytes = _count(message_bytes, "message_bytes", (1 << LENGTH_BITS) - 1)
        restarts = _count(restarts, "restarts", self._MAX_RESTARTS)
        return Prediction(self._model(p, operation, message_bytes=message_bytes, restarts=restarts))

    def _run(self, p: Any, packet: bytes, vcd: PathLike | None, force: bool) -> Any:
        """Simulate one request and return its ``Run``."""
        with self.session(vcd=vcd, force=force) as device:
            return device._run(p, packet)

    def __getstate__(self) -> dict[str, Any]:
        return {name: x for name, x in vars(self).items() if name not in ("_design", "_simulation")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        """The first release's pickles hold the simulator's name in their simulation."""
        vars(self).update(state)
        config = replace(self._config, **self._config.options)
        BaseAccelerator.__init__(self, config, state.get("_simulation", self)._simulator)

    def __repr__(self) -> str:
        names = ", ".join(p.name for p in self._config.sets)
        separator = ":" if self._TAKES_SET else ","
        return f"<{type(self).__name__} for {names}{separator} {self._settings}>"


def _count(value: int, what: str, most: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not 0 <= value <= most:
        raise InvalidValue(f"{what} must be an integer from 0 to {most}, not {brief(value)}")
    return int(value)
