"""The MAYO core as users meet it."""

from collections.abc import Iterable
from copy import copy
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from mayo._support.files import PathLike
from mayo.hw.host.accelerator import BaseAccelerator
from mayo.hw.host.keywords import configured_by
from mayo.hw.host.operations import Operations
from mayo.hw.host.sets import distinct_sets
from mayo.hw.mayo.blueprint import MayoBlueprint
from mayo.hw.mayo.config import OPERATIONS, Config, Part, Parts
from mayo.hw.soc import package
from mayo.params import Params


@configured_by(Config)
class Accelerator(BaseAccelerator, Operations[Params]):
    """A generated MAYO core, which can be simulated, modelled, synthesised or written as Verilog.

    ``sets`` is a parameter set, or up to 16 of one encoding, of which each request names one. With
    several, call the operations on ``for_set(p)``. An operation's ``vcd`` names a file for its
    waveform, which only ``force`` may replace.
    """

    scheme = MayoBlueprint.scheme
    OPERATIONS = OPERATIONS
    blueprint: MayoBlueprint

    def __init__(
        self, sets: Params | Iterable[Params], *, simulator: str | None = None, **options: Any
    ) -> None:
        config = Config.of(distinct_sets(sets, Params, "mayo.Params"), **options)
        super().__init__(MayoBlueprint(config), simulator)

    @property
    def _core(self) -> Self:
        return self

    @property
    def sets(self) -> tuple[Params, ...]:
        """The parameter sets that the core serves. A request names one by its place here."""
        return self.blueprint.sets

    @property
    def multipliers(self) -> int:
        """The number of general GF(16) multipliers."""
        return self.blueprint.multipliers

    def with_parts(
        self, *, alu: Part | None = None, aes: Part | None = None, program: Part | None = None
    ) -> Self:
        """Return this core with classes of your own, shaped like those of ``mayo.hw.parts``."""
        config = self.blueprint.config
        parts = config.parts
        for name, part in Parts(alu, aes, program)._asdict().items():
            if part is None:
                continue
            if not callable(part):
                raise TypeError(f"{name} must be a class, not {type(part).__name__}")
            parts = parts._replace(**{name: part})
        core = copy(self)
        core.blueprint = MayoBlueprint(replace(config, parts=parts))
        return core

    def verilog(self, *, name: str = MayoBlueprint.module_name) -> str:
        """Return the core's Verilog. Its top module is ``name``, which prefixes the others."""
        return super().verilog(name=name)

    def export(
        self,
        folder: PathLike,
        *,
        name: str | None = None,
        master: bool = False,
        force: bool = False,
    ) -> list[Path]:
        """Write the Verilog, bus wrappers, a C driver and a testbench, and return their paths.

        The core's module is ``name``, or else "mayo_core", which also begins every other name.
        With ``master``, the wrappers can fetch a message from memory themselves.
        """
        return package.write(self, folder, name, master=master, force=force)
