"""The block of a core that a cell of its flattened netlist belongs to, for reports."""

from collections.abc import Mapping

OTHER_BLOCK = "control"  # whatever lies in none of the blocks that a core names


def block_of(cell: str, blocks: Mapping[str, str]) -> str:
    """Return the report's name for the innermost submodule in a cell's path that has one."""
    for submodule in reversed(cell.split(".")[:-1]):
        name = submodule.partition("$")[0]  # Amaranth numbers the names that clash
        if name in blocks:
            return blocks[name]
    return OTHER_BLOCK
