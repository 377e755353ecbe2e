"""What attacks on a MAYO set cost, and the search for sets that withstand them."""

from mayo._support.lazy import submodules

__getattr__, __dir__ = submodules(__name__)
