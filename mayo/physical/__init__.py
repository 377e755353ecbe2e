"""Simulated leakage and faults, for the MAYO cores and the Cortex-M firmware."""

from mayo.physical.campaigns import Campaign, campaign
from mayo.physical.conclusions import Inconclusive
from mayo.physical.exhaustive import exhaustive_campaign
from mayo.physical.faults import Fault
from mayo.physical.files import save_traces
from mayo.physical.injections import Injection, every_flip, inject, random_faults
from mayo.physical.opened import Opening, openings
from mayo.physical.probing import Probing, probe_gadget
from mayo.physical.ratios import SignalToNoise, snr
from mayo.physical.targets import places
from mayo.physical.tracing import Traces, acquire, traces
from mayo.physical.ttest import Leakage, leakage

__all__ = [
    "Campaign",
    "Fault",
    "Inconclusive",
    "Injection",
    "Leakage",
    "Opening",
    "Probing",
    "SignalToNoise",
    "Traces",
    "acquire",
    "campaign",
    "every_flip",
    "exhaustive_campaign",
    "inject",
    "leakage",
    "openings",
    "places",
    "probe_gadget",
    "random_faults",
    "save_traces",
    "snr",
    "traces",
]
