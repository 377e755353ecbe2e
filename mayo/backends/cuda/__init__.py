"""MAYO on a GPU. The way in is ``backend="cuda"``, or ``"cuda-baseline"``, on the key classes."""

__all__: list[str] = []
