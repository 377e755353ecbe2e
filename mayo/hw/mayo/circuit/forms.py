"""The ports of a MAYO core, and the requests that it takes on them."""

from amaranth import Mux, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from mayo.hw.lib.axis import AXI_STREAM
from mayo.hw.lib.commands import REPLACING_SLOT, SLOT_BITS, USING_SLOT, WITH_MESSAGE, WITH_SLOT
from mayo.hw.lib.framing import Form, LookaheadReader, RequestReader
from mayo.hw.lib.timing import BEAT_BYTES
from mayo.hw.mayo.config import Config
from mayo.hw.mayo.isa import Phase
from mayo.hw.mayo.protocol import WITHOUT_SECRETS, field_beats, side_ports


def core_ports(config: Config) -> dict[str, wiring.Member]:
    """Return the ports of a core, which ``Core`` describes."""
    ports = {"s_axis": In(AXI_STREAM), "m_axis": Out(AXI_STREAM), "phase": Out(Phase)}
    for name, port in side_ports(config).items():
        ports[name] = In(port.bits) if port.direction == "in" else Out(port.bits)
    return ports


def request_reader(config: Config) -> RequestReader:
    """Return a reader that knows each of the core's commands, for each set and key slot."""
    forms = [
        Form(
            command,
            slot | number << SLOT_BITS if command in WITH_SLOT else number,
            BEAT_BYTES * field_beats(p, command, masked=config.masked),
            has_message=command in WITH_MESSAGE,
            needs_key=command in USING_SLOT,
            replaces_key=command in REPLACING_SLOT,
            needs_masks=config.masked and command not in WITHOUT_SECRETS,
        )
        for command in config.commands
        for number, p in enumerate(config.sets)
        for slot in range(config.key_slots if command in WITH_SLOT else 1)
    ]
    return LookaheadReader(forms)


def named_set(config: Config, reader: RequestReader) -> Value:
    """Return the number of the set that an accepted header names."""
    if not config.key_slots:
        return reader.set
    return Mux(reader.command.matches(*WITH_SLOT), reader.set[SLOT_BITS:], reader.set)
