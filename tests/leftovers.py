"""What a circuit's registers and memories hold, in Amaranth's simulator."""

from amaranth import Value
from amaranth.hdl import MemoryInstance


def storage(fragment, path=()):
    """Yield every register and RAM word of a design, with its place."""
    if isinstance(fragment, MemoryInstance):
        if fragment._write_ports:
            yield from ((path, fragment._data[i]) for i in range(fragment._data.depth))
        yield from ((path, x._data) for x in fragment._read_ports if x._domain != "comb")
    statements = fragment.statements.get("sync", [])
    registers = {id(signal): signal for each in statements for signal in each._lhs_signals()}
    yield from (((*path, signal.name), signal) for signal in registers.values())
    for child, name, _ in fragment.subfragments:
        yield from storage(child, (*path, name))


# What a MAYO core does not wipe. tests/hw/test_wiping.py shows that all of it is public.
KEYSTREAM = ("engine", "keystream")
P3_BUFFER = ("engine", "P3", "buffer", "vectors")
SENDER_QUEUE = ("engine", "sender", "queue", "words")
# A masked core's randomness. tests/hw/test_randomness.py shows that it depends on no key.
MASKS = ("masks",)


def not_public(paths):
    """Return those places of a MAYO core that must not keep anything of a request."""
    kept = {path for path in paths if path[:2] == KEYSTREAM or path[:1] == MASKS}
    return set(paths) - kept - {P3_BUFFER, SENDER_QUEUE}


class Places:
    """All storage but the output queue, which holds the end of the last, public, response."""

    def __init__(self, design):
        self.places = [x for x in storage(design) if x[0][:2] != ("output", "queue")]

    def under(self, prefix):
        """Return the storage whose place begins with these names."""
        return [Value.cast(x) for path, x in self.places if path[: len(prefix)] == prefix]

    def at(self, *path):
        """Return the one register that has this place."""
        (register,) = self.under(path)
        return register

    def read(self, ctx):
        return [ctx.get(Value.cast(x)) for _, x in self.places]

    def differences(self, a, b):
        return {path for (path, _), x, y in zip(self.places, a, b, strict=True) if x != y}
