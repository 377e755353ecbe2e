"""The commands of ``mayo hw``."""
