"""What a masked engine has besides a second domain: where shares meet, and who takes the masks."""

from amaranth import Cat, Module, Signal, Value

from mayo.hw.lib.expressions import registered
from mayo.hw.lib.masking import Crossing, Opener, assign
from mayo.hw.mayo.circuit.control.controller import Controller
from mayo.hw.mayo.circuit.datapath.domain import Domain
from mayo.hw.mayo.circuit.masked.intake import MaskedIntake
from mayo.hw.mayo.circuit.masked.solver import MaskedSolver
from mayo.hw.mayo.circuit.sets import constant_by_set, within_vector
from mayo.hw.mayo.config import Config
from mayo.hw.mayo.cycles.masked_solver import SolverShape
from mayo.hw.mayo.isa import Action, Scalar, Vector
from mayo.hw.mayo.linker import Image
from mayo.hw.mayo.routines import WORD_ELEMENTS, scalar_words


class Masking:
    """Adds those parts to an engine's module.

    Both domains do every step, which is enough for whatever is linear in the secrets. For a product
    of two secrets, the program makes a second pass with the scalars crossed.
    """

    def __init__(
        self, config: Config, program: Image, controller: Controller, domains: list[Domain]
    ) -> None:
        self._config, self._controller, self._domains = config, controller, domains
        self._steps = controller.steps
        self._buses = [
            within_vector(config, controller.set, domain.bus[: 4 * config.params.m])
            for domain in domains
        ]
        self.intake = MaskedIntake(config)
        self._solver = None
        if program.uses(Action.LOAD):
            columns = max(p.k * p.o for p in config.sets) + 1
            addresses = WORD_ELEMENTS * scalar_words(config)
            self._solver = MaskedSolver(SolverShape.of(config), columns, addresses)

    @property
    def mask_bits(self) -> int:
        """The most that any unit takes in a cycle. The program lets only one take them at once."""
        solving = len(self._solver.mask) if self._solver else 0
        return max(len(self.intake.mask), 4 * self._config.elements, solving)

    def add(self, m: Module, mask: Value, take: Signal) -> Value:
        """Add all parts, and return the vector that was last opened.

        ``take`` is to be high in each cycle that uses up ``mask``.
        """
        action = Signal(Action, name="action")  # that the step in `EXECUTE` does now
        m.d.sync += action.eq(Action.NONE)
        with m.If(self._steps.OPERANDS.acts):
            m.d.sync += action.eq(self._steps.OPERANDS.control.action)

        self._add_second_share(m)
        m.d.comb += self.intake.mask.eq(mask)
        onto_the_bus = registered(m, self._steps.READ.control.vector == Vector.MASK, "masking")
        takers = [self.intake.take, onto_the_bus]
        if self._solver:
            self._add_solver(m, self._solver, action)
            m.d.comb += self._solver.mask.eq(mask)
            takers.append(self._solver.take)
        m.d.comb += take.eq(Cat(takers).any())

        m.submodules.opener = opener = Opener(len(self._buses[0]))
        m.d.comb += [*assign(opener.i, self._buses), opener.take.eq(action == Action.OPEN)]
        return opener.opened

    def _add_second_share(self, m: Module) -> None:
        """Give the second domain its words, and each domain its own or the other's scalars."""
        intake, (first, second) = self.intake, self._domains
        m.submodules.crossing = crossing = Crossing(len(first.elements))
        scalar = self._steps.FETCHED.control.scalar
        m.d.comb += [
            second.write.eq(intake.scalars),
            second.write.data.eq(intake.word1),
            *(domain.refreshing.eq(intake.refreshing) for domain in self._domains),
            *assign(crossing.i, [first.elements, second.elements]),
            crossing.own.eq(scalar == Scalar.ELEMENT),
            crossing.crossed.eq(scalar == Scalar.CROSSED),
            *assign([first.chosen, second.chosen], crossing.o),
        ]

    def _add_solver(self, m: Module, solver: MaskedSolver, action: Signal) -> None:
        m.submodules.solver = solver
        equations = constant_by_set(
            self._config, self._controller.set, lambda view: (1 << view.params.m) - 1
        )
        m.d.comb += [
            solver.action.eq(action),
            solver.address.eq(self._steps.EXECUTE.element),
            solver.equations.eq(equations),
            *assign(solver.bus, self._buses),
            self._controller.solved.eq(solver.solved),
        ]
        for domain, share in zip(self._domains, solver.solution, strict=True):
            with m.If(solver.valid):
                m.d.comb += [
                    domain.add.valid.eq(1),
                    domain.add.address.eq(solver.unknown),
                    domain.add.value.eq(share),
                ]
