"""The placer's parts, on netlists made here. test_routing.py has nextpnr check its placements."""

import math
import random
from collections import Counter
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import minimum_spanning_tree

from mayo import InvalidValue
from mayo.hw.fpga import placer, routing
from mayo.hw.fpga.placer import wires
from mayo.hw.fpga.placer.fabric import FABRICS, Site
from mayo.hw.fpga.placer.packed import MACRO, PIN, Packed
from mayo.hw.fpga.placer.timing import Timing

pytestmark = pytest.mark.xdist_group("nextpnr")  # so that the placer is compiled once

SMALLEST = "LFE5U-25F"


def cell(kind, **nets):
    return {
        "type": f"TRELLIS_{kind}",
        "parameters": {},
        "attributes": {},
        "connections": {port: [net] for port, net in nets.items()},
        "port_directions": {port: "output" if port in ("F", "Q") else "input" for port in nets},
    }


def tile(place):
    return tuple(int(x[1:]) for x in place.split("/")[:2])


def test_the_devices_have_the_resources_of_the_data_sheet():
    def resources(device):
        sites = Counter(FABRICS[device].sites().flat)
        return 8 * sites[Site.LOGIC], sites[Site.RAM], sites[Site.MULTIPLIER]

    assert [resources(x) for x in routing.DEVICES] == [
        (24_288, 56, 28),
        (43_848, 108, 72),
        (83_640, 208, 156),
    ]


@given(st.lists(st.tuples(st.integers(0, 39), st.integers(0, 29)), min_size=2, unique=True))
def test_a_net_asks_for_the_tracks_of_its_shortest_tree(points):
    macros, pins = np.zeros(len(points), MACRO), np.zeros(len(points), PIN)
    (macros["x"], macros["y"]), pins["macro"] = np.transpose(points), range(len(points))
    links = wires.trees(pins, np.array([0, len(points)]), macros)
    distances = np.abs(np.array(points)[:, None] - points).sum(2)
    tracks = wires.demand(links, macros, (40, 30))
    assert tracks.sum() == pytest.approx(minimum_spanning_tree(distances).sum())


def test_paths_share_the_weight_by_their_delays():
    cells = {
        "from": cell("FF", Q=1),
        "near": cell("COMB", A=1, F=2),
        "far": cell("COMB", A=1, F=3),
        "join": cell("COMB", A=2, B=3, F=4),
        "to": cell("FF", M=4),
    }
    packed = Packed(cells)
    timing, far, near = Timing(packed), packed.seats["far"].macro, packed.seats["near"].macro
    together, _ = timing.analyse(packed.macros, softness=0.5)
    packed.macros["x"][far] = 10
    longest, shares = timing.analyse(packed.macros, softness=0.5)

    detour = 2 * wires.wire_delay(10)
    assert longest - together == pytest.approx(detour)
    into = {x: shares[(timing.links["b"] == x) & (timing.links["a"] != x)][0] for x in (far, near)}
    assert into[far] / into[near] == pytest.approx(math.exp(detour / 0.5))
    assert 0.95 < into[far] + into[near] < 1  # the rest start at a LUT


def mesh(side):
    """Each LUT reads the registers to its left and above it. They come in no order."""
    cells = {}
    for x, y in random.Random(1).sample(list(product(range(side), repeat=2)), side**2):
        net = 2 * ((x + 1) * (side + 1) + y + 1)
        cells[f"lut {x} {y}"] = cell("COMB", A=net - 2, B=net - 2 * side - 2, F=net + 1)
        cells[f"ff {x} {y}"] = cell("FF", DI=net + 1, Q=net)
    return cells


def test_a_mesh_is_laid_out_as_one_and_the_seed_decides_how():
    side = 30
    places = placer.place(mesh(side), SMALLEST, 1)
    at = np.array([[tile(places[f"lut {x} {y}"]) for y in range(side)] for x in range(side)])
    lengths = np.concatenate([np.abs(np.diff(at, axis=i)).sum(2).flat for i in (0, 1)])
    # By hand, two by three in each tile, it is (1/2 + 1/3) / 2. In the order given, about 8.
    assert lengths.mean() < 2 * 5 / 12
    assert len(set(places.values())) == 2 * side**2
    assert places == placer.place(mesh(side), SMALLEST, 1) != placer.place(mesh(side), SMALLEST, 2)


def test_registers_share_a_tile_only_with_one_reset_and_a_slice_only_with_one_enable():
    draw = random.Random(2).randrange
    cells = {i: cell("FF", M=i, Q=i + 1, LSR=-draw(1, 4), CE=-draw(4, 8)) for i in range(400)}
    cells = {str(name): x for name, x in cells.items()}
    places = placer.place(cells, SMALLEST, 1)
    for port, group in {"LSR": tile, "CE": lambda x: x.partition(".")[0]}.items():
        pairs = {(group(places[name]), *x["connections"][port]) for name, x in cells.items()}
        assert len(pairs) == len({group(x) for x in places.values()}) < len(cells)


def test_a_design_with_more_resets_than_tiles_is_refused():
    cells = {str(i): cell("FF", M=i, Q=i + 1, LSR=-1 - i) for i in range(24_288 // 8 + 1)}
    with pytest.raises(InvalidValue, match="too little of the device free"):
        placer.place(cells, SMALLEST, 1)


def broadcast(depth):
    """A register after ``depth`` LUTs, which every LUT of a mesh reads."""
    cells = mesh(20)
    for name, x in cells.items():
        if name.startswith("lut"):
            x["connections"]["C"], x["port_directions"]["C"] = [9000], "input"
    cells["first"] = cell("FF", Q=9001)
    for i in range(1, depth + 1):
        cells[f"before {i}"] = cell("COMB", A=9000 + i, F=9001 + i)
    cells["shared"] = cell("FF", DI=9001 + depth, CE=-1, LSR=-2, Q=9000)
    return cells


def broadcast_into_slow_paths():
    cells = broadcast(depth=1)
    for i in range(4):  # so that the paths after the register are the slow ones
        for x, y in product(range(20), repeat=2):
            reader = cells[f"lut {x} {y}"] if i == 0 else cells[f"after {i - 1} {x} {y}"]
            net = 10_000 + 400 * i + 20 * x + y
            cells[f"after {i} {x} {y}"] = cell("COMB", A=net, F=reader["connections"]["F"][0])
            reader["connections"]["F"] = [net]
    return cells


def test_a_register_with_many_loads_is_copied_and_each_load_reads_a_copy_nearby():
    cells = broadcast_into_slow_paths()
    places = placer.place(cells, SMALLEST, 1)
    sources = {x["connections"]["Q"][0]: name for name, x in cells.items() if "shared" in name}
    assert len(sources) == 8
    for name in set(sources.values()) - {"shared"}:
        assert {port: x for port, (x,) in cells[name]["connections"].items() if port != "Q"} == {
            "M": 9002,
            "CE": -1,
            "LSR": -2,
        }
    read = {name: sources[x["connections"]["C"][0]] for name, x in cells.items() if "lut" in name}
    assert set(Counter(read.values()).values()) == {50}

    def distance(a, b):
        return math.dist(tile(places[a]), tile(places[b]))

    to_original = sum(distance(name, "shared") for name in read)
    assert sum(distance(*pair) for pair in read.items()) < 0.7 * to_original


@pytest.mark.parametrize(("port", "sharing"), [("LSR", 8), ("CE", 2), ("WRE", 4)])
def test_cells_that_share_a_control_wire_get_the_same_copy(port, sharing):
    cells, groups = broadcast_into_slow_paths(), []
    for chain in range(61):
        names, first_net = [], 20_000 + 100 * chain
        for bit in range(sharing):
            net = first_net + 3 * bit
            if port == "WRE":
                names.append(f"ram {chain}$DPRAM_COMB{bit}")
                cells[names[-1]] = cell("COMB", WRE=9000, F=net)
                continue
            names.append(f"count {chain} {bit}")
            cells[names[-1]] = cell("FF", DI=net, Q=net + 1, **{port: 9000})
            carry = {"FCI": net - 1} if bit else {}
            adder = cells[f"add {chain} {bit}"] = cell("COMB", F=net, FCO=net + 2, **carry)
            adder["port_directions"]["FCO"] = "output"
        groups.append(names)
    placer.place(cells, SMALLEST, 1)
    nets = [{cells[name]["connections"][port][0] for name in names} for names in groups]
    assert {len(of_group) for of_group in nets} == {1}
    assert len(set.union(*nets)) > 1


def test_a_register_that_ends_a_slow_path_is_not_copied():
    cells = broadcast(depth=8)
    assert set(placer.place(cells, SMALLEST, 1)) == set(broadcast(depth=8))
