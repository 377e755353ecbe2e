"""Renew the recorded figures of the firmware."""

from mayo.armv7m.studies.cortex_m4 import renew_record

if __name__ == "__main__":
    renew_record()
