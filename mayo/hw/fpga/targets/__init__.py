"""What Yosys can synthesise for. A module here is a target of its name, and has:

FABRIC  its name for people.
FILES   the text of ``core.ys`` and of what that reads. It turns ``core.v`` into ``cells.json``
        (Yosys's ``stat``, by module) and ``timing.txt`` (its ``sta``).
COSTS   for each pattern of primitives, the field of ``Area`` that one occupies, and how much.

A target that is no FPGA has ``synthesize(design, blocks, liberty)`` in the place of the last two.
"""
