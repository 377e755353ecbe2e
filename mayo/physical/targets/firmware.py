"""The Cortex-M firmware in the emulator."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, cached_property
from typing import TYPE_CHECKING

import numpy as np

from mayo.armv7m import Firmware
from mayo.armv7m.emulator import RAM_BYTES, RETURN, STACK_TOP, Buffer, Machine
from mayo.errors import InvalidValue
from mayo.hw.sim.instrumented import Place
from mayo.physical.targets import hooks, thumb
from mayo.physical.targets.base import Bench, Measured, Released, Request
from mayo.reference.algebra import one_thread, transpose
from mayo.reference.keygen import expand_seed, expand_sk

if TYPE_CHECKING:
    from mayo.physical.faults import Fault

Call = tuple[str, list[int | Buffer]]


class FirmwareBench(Bench):
    unit = "instruction"
    blocks = ("registers", "memory port")

    def __init__(self, firmware: Firmware) -> None:
        self._firmware, self.params = firmware, firmware.params
        self._addresses_once = cache(self._addresses)
        self.label = f"the firmware for {self.params.name}"

    @cached_property
    def identity(self) -> str:  # type: ignore[override]
        return hashlib.sha256(self._firmware._image.flash).hexdigest()

    @cached_property
    def places(self) -> dict[str, Place]:  # type: ignore[override]
        """The stack's word 0 is at its top."""
        zeros = bytes(self.params.salt_bytes)
        depth = min(RAM_BYTES, self._firmware.sign(zeros, b"", zeros).stack_bytes) // 4
        return dict.fromkeys(hooks.REGISTERS, Place(32)) | {"stack": Place(32, depth)}

    def groups(self) -> dict[str, list[tuple[str, range]]]:
        return {"registers": [(x, range(1)) for x in hooks.REGISTERS]}

    def _call(self, request: Request, public: Request | None = None) -> Call:
        p, message = self.params, request.message
        if request.operation == "keygen":
            if public:
                raise InvalidValue(
                    "the firmware derives the public seed from the secret one, so only its "
                    "signing, from an expanded key, can be tested"
                )
            output = Buffer(bytes(p.public_key_bytes), writable=True)
            return "mayo_keygen", [output, Buffer(request.secret_key)]
        key = self._with_oil_of(request, public) if public else request.secret_key
        return "mayo_sign_expanded" if public else "mayo_sign", [
            Buffer(bytes(p.signature_bytes), writable=True),
            Buffer(key),
            Buffer(message, in_ram=False),
            len(message),
            Buffer(request.randomizer),
            Buffer(bytes(4), writable=True),
        ]

    def _with_oil_of(self, request: Request, public: Request) -> bytes:
        """Return an expanded key with the seed, P1 and P2 of ``public``, and another O."""
        esk = expand_sk(self.params, public.secret_key)
        _, O_bytes, O = expand_seed(self.params, request.secret_key)
        with one_thread():
            L = esk.L + (esk.P1 + transpose(esk.P1)) @ (O - esk.O)
        return replace(esk, O_bytes=O_bytes, O=O, L=L).to_bytes()

    def _machine(self) -> Machine:
        return Machine(self._firmware._image, self._firmware._limit)

    def _addresses(self, request: Request, public: Request | None) -> np.ndarray:
        function, arguments = self._call(request, public)
        dry, machine = self._machine(), self._machine()
        dry.load(arguments)
        dry.run(function)
        dry.close()
        machine.load(arguments)
        with hooks.counting(machine, dry.executed) as rows:
            machine.emulate(machine.image.functions[function])
            return rows()[:, 0]

    def phases(self, request: Request, *, comparable: bool = False) -> np.ndarray:
        """A sample's phase is the function that it lies in."""
        run = self._addresses(request, request if comparable else None)
        addresses, places = np.unique(run, return_inverse=True)
        phases = np.array(list(map(self._machine().function_at, addresses.tolist())), object)[
            places
        ]
        return phases[: (phases == "mayo_solve").argmax()] if comparable else phases

    def measure(
        self, requests: Sequence[Request], samples: int, public: Request | None = None
    ) -> Measured:
        measured = Measured(np.zeros((len(requests), 2, samples), np.uint16), [], [])
        machine, (function, arguments) = self._machine(), self._call(requests[0], public)
        core, words = machine.core, machine.load(arguments)
        registers, stack = (
            core.context_save(),
            core.mem_read(STACK_TOP - machine.room, machine.room),
        )
        with hooks.counting(machine, samples) as rows:
            for number, request in enumerate(requests):
                core.context_restore(registers)
                core.mem_write(STACK_TOP - machine.room, bytes(stack))
                for x, address in zip(self._call(request, public)[1], words, strict=True):
                    if isinstance(x, Buffer):
                        core.mem_write(address, x.data)
                machine.emulate(machine.image.functions[function])
                counts = rows()[:, 1:].T
                measured.counts[number, :, : counts.shape[1]] = counts
                measured.outputs.append(bytes(core.mem_read(words[0], self._output_bytes(request))))
                restarts = core.mem_read(words[-1], 4) if request.operation == "sign" else b""
                measured.restarts.append(int.from_bytes(restarts, "little"))
        return measured

    def _output_bytes(self, request: Request) -> int:
        p = self.params
        return p.signature_bytes if request.operation == "sign" else p.public_key_bytes

    def disturb(self, request: Request, fault: "Fault", limit: int) -> Released:
        machine, (function, arguments) = self._machine(), self._call(request)
        core, pc, signature = machine.core, machine.arm.UC_ARM_REG_PC, machine.load(arguments)[0]
        address = machine.image.functions[function]
        idle = self._addresses_once(request, None)[: fault.at + 1] % 2  # Unicorn counts none
        try:
            if fault.at:
                core.emu_start(address | 1, RETURN, count=fault.at - int(idle[:-1].sum()))
                address = core.reg_read(pc)
            if fault.place is None:
                first = int.from_bytes(core.mem_read(address, 2), "little")
                address += 0 if idle[-1] else thumb.length(first)
            elif fault.place == "stack":
                place = STACK_TOP - 4 * (fault.word + 1)
                value = fault.applied(int.from_bytes(core.mem_read(place, 4), "little"))
                core.mem_write(place, value.to_bytes(4, "little"))
            else:
                register = hooks.register_number(machine, fault.place)
                core.reg_write(register, fault.applied(core.reg_read(register)))
            core.emu_start(address | 1, RETURN, count=limit)
        except machine.unicorn.UcError:
            return Released(None)
        if core.reg_read(pc) != RETURN or core.reg_read(machine.arm.UC_ARM_REG_R0):
            return Released(None)
        return Released(bytes(core.mem_read(signature, self.params.signature_bytes)))
