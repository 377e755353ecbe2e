"""Running a core's operations on the gates of an ASIC library, to model their energy."""

from mayo.errors import WrongResult
from mayo.hw import asic
from mayo.hw.host.blueprint import Blueprint, P
from mayo.hw.host.examples import example, example_entropy, example_request
from mayo.hw.host.protocol import MESSAGE_BYTES, response
from mayo.hw.host.side_ports import entropy_inputs
from mayo.hw.lib.commands import Command, Status
from mayo.hw.verilog.design import Design


def of_operations(
    blueprint: Blueprint[P],
    design: Design,
    p: P,
    *,
    liberty: asic.Liberty,
    exclude_cells: asic.Patterns,
    progress: bool,
) -> asic.Energy:
    """Return the energy of each operation for the set ``p``, whose results must be the reference's.

    The inputs are fixed, and so are a masked core's masks, so that the figures can be repeated.
    """
    meter = asic.energy_meter(design, blueprint.blocks, liberty, exclude_cells)
    if blueprint.entropy_words:
        for inputs in entropy_inputs(example_entropy(blueprint)):
            meter.simulator.drive(inputs)
    message = bytes(MESSAGE_BYTES)
    operands = example(p, message)
    due = {"keygen": operands.public_key, "sign": operands.signature, "verify": b""}
    for name in blueprint.operations:
        packet = example_request(blueprint, p, Command.of(name), operands, message)
        if inputs := blueprint.side_inputs(p, packet):
            meter.simulator.drive(inputs)
        expected = blueprint.expected_cycles(p, name)
        limit = blueprint.longest_cycle_limit(len(packet))
        sent = meter.run(name, packet, expected=expected, limit=limit, progress=progress)
        answer = response(sent)
        if (answer.status, answer.payload) != (Status.OK, due[name]):
            raise WrongResult(f"{name} differs from the reference in the gates of {design.label}")
    return meter.energy()
