"""Circuits that know no scheme: Keccak, AES, streams."""
