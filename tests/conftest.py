import gc

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=25)
settings.load_profile("seeded")

# Elaborating a circuit or compiling a kernel makes millions of objects. At Python's default of 700
# between collections, searching them for cycles takes a quarter of the time.
gc.set_threshold(100_000)


def pytest_addoption(parser):
    parser.addoption("--full", action="store_true", help="also run the long tests")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--full"):
        config.hook.pytest_deselected(items=[x for x in items if x.get_closest_marker("full")])
        items[:] = [x for x in items if not x.get_closest_marker("full")]


@pytest.fixture
def shared(request):
    """The developers' folder of official files, which a user's checkout does not have."""
    folder = request.config.rootpath.parent / "shared"
    if not (folder / "kat").is_dir():
        pytest.skip("the official files are not beside this checkout")
    return folder
