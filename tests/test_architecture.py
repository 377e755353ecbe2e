"""The import directions that docs/architecture.md states."""

import ast
import re
import subprocess
import sys
from graphlib import CycleError, TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
MAYO_SCHEME = ("scheme", "reference", "backends", "armv7m", "params", "arrays", "kat.mayo")


def imports():
    """Yield (importer, imported) as names below ``mayo``, those inside functions too."""
    for path in (ROOT / "mayo").rglob("*.py"):
        parts = path.relative_to(ROOT).with_suffix("").parts
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                names = [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                base = resolve_name("." * node.level + (node.module or ""), ".".join(parts[:-1]))
                names = [f"{base}.{alias.name}" for alias in node.names]
            else:
                continue
            for name in names:
                if name.startswith("mayo."):
                    yield ".".join(parts[1:]), name.removeprefix("mayo.")


EDGES = sorted(set(imports()))


def within(name, packages):
    return any(f"{name}.".startswith(f"{package}.") for package in packages)


def edges(importers, imported):
    return [(a, b) for a, b in EDGES if within(a, importers) and within(b, imported)]


def test_imports_point_downwards():
    table = re.findall(r"(?m)^\| \w+ \| (`.+?) \|", (ROOT / "docs" / "architecture.md").read_text())
    depth = {name: row for row, cell in enumerate(table) for name in re.findall(r"`(\w+)`", cell)}
    depth |= {"__main__": depth["cli"], "__init__": depth["scheme"]}

    def layer(name):
        top = name.partition(".")[0]
        if top in depth or top.startswith("_"):
            return depth.get(top, depth["_support"])
        assert not list((ROOT / "mayo").glob(f"{top}*")), f"{top} is in no layer"
        return depth["__init__"]

    assert len(EDGES) > 100
    assert [(a, b) for a, b in EDGES if layer(a) > layer(b)] == []


def module_of(name):
    """Return the module that an imported name is, or is defined in."""
    path = ROOT.joinpath("mayo", *name.split("."))
    return name if path.is_dir() or path.with_suffix(".py").exists() else name.rpartition(".")[0]


def package_of(module):
    """``hw`` and ``analysis`` are large enough for their parts to count as packages."""
    parts = module.split(".")
    return ".".join(parts[: 2 if parts[0] in ("hw", "analysis") else 1])


def require_no_circle(pairs):
    sorter = TopologicalSorter()
    for importer, imported in pairs:
        if imported and importer != imported:
            sorter.add(importer, imported)
    sorter.prepare()


MODULE_EDGES = [(a.removesuffix(".__init__"), module_of(b)) for a, b in EDGES]


def test_no_modules_import_each_other_in_a_circle():
    require_no_circle(MODULE_EDGES)
    with pytest.raises(CycleError):
        require_no_circle([*MODULE_EDGES, ("errors", "cli.sign")])


def test_no_packages_import_each_other_in_a_circle():
    packages = [(package_of(a), package_of(b)) for a, b in MODULE_EDGES]
    require_no_circle(packages)
    assert ("hw.soc", "hw.host") in packages


def test_the_schemes_do_not_import_each_other():
    assert edges(["meds", "hw.meds"], [*MAYO_SCHEME, "hw.mayo"]) == []
    assert edges([*MAYO_SCHEME, "hw.mayo"], ["meds", "hw.meds"]) == []


def test_nothing_that_a_reference_judges_imports_it():
    judged = ["backends", "meds.kernels", "primitives", "armv7m", "hw"]
    users = {a for a, _ in edges(judged, ["reference", "meds.reference"])}
    assert edges(["reference"], ["reference"])
    assert users == set()


def test_the_keys_and_the_hardware_library_and_flow_know_no_scheme():
    assert (
        edges(
            ["keys", "hw.lib", "hw.verilog", "hw.sim", "hw.fpga", "hw.asic"],
            [*MAYO_SCHEME, "meds", "hw.mayo", "hw.meds"],
        )
        == []
    )


def test_importing_mayo_loads_nothing_heavy():
    program = "import mayo, sys; print({'galois', 'numba', 'amaranth'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"
