"""Key classes and batches, written once. A scheme binds them to its record in its ``scheme.py``."""
