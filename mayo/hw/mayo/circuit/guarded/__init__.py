"""What surrounds the engine of a protected core that has secrets, so that no one fault gets out."""
