"""Amaranth's private interfaces are used in one module, which a new version may break."""

import ast
from pathlib import Path

import pytest

import mayo

PACKAGE = Path(mayo.__file__).parent
# Amaranth exports these, but does not document them.
UNDOCUMENTED = {"Fragment", "ModuleEmitter", "EmptyModuleChecker", "MemoryInstance"}


def private_uses(source):
    """Return the private names that a module imports from Amaranth or reads from other objects."""
    nodes = list(ast.walk(ast.parse(source)))
    imports = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    for node in nodes:
        if isinstance(node, ast.ImportFrom):
            imports += [f"{node.module}.{alias.name}" for alias in node.names]
    paths = [name.split(".") for name in imports if name.split(".")[0] == "amaranth"]
    if not paths:
        return set()
    names = {part for path in paths for part in path}
    for node in nodes:
        if isinstance(node, ast.Attribute) and ast.unparse(node.value) not in ("self", "cls"):
            names.add(node.attr)
    private = {name for name in names if name.startswith("_") and not name.endswith("__")}
    return (private | names & UNDOCUMENTED) - {"_replace", "_asdict", "_fields"}


@pytest.mark.parametrize(
    "source",
    [
        "from amaranth.hdl._ir import PortDirection",
        "from amaranth.hdl import _nir",
        "import amaranth.hdl._ast",
        "from amaranth import Fragment",
        "from amaranth.back import rtlil; rtlil.ModuleEmitter",
        "from amaranth.sim import Simulator; Simulator(core)._design",
    ],
)
def test_each_kind_of_private_use_is_noticed(source):
    assert private_uses(source)


def test_one_module_holds_every_private_use():
    users = {
        path.relative_to(PACKAGE).as_posix(): names
        for path in PACKAGE.rglob("*.py")
        if (names := private_uses(path.read_text(encoding="utf-8")))
    }
    assert users.keys() == {"hw/verilog/internals.py"}, users
