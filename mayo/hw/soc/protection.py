"""What an export tells its integrator of the core's protection, and of what that depends on."""

import textwrap

from mayo.hw.host.blueprint import Blueprint, P

_LINE = 96  # characters, which leaves room for a comment's marker

_NO_PROTECTION = "This core has no protection against faults."
_NO_MASKING = "Its secrets are not masked, so it has no protection against power analysis."
_CHECKED_TWICE = (
    "This core is hardened against single faults. It computes each public key and signature twice, "
    "and sends one only if both are equal. After a fault it answers with FAULT_DETECTED, or ends "
    "its response early, so take a result only if its status is OK and its length is right. The "
    "driver does both. A fault in the request as it arrives, in the message while it is hashed, or "
    "in the response as it leaves is not detected."
)
_SEALED = (
    "A verification's verdict is hardened against faults: it is a success only if its status is OK "
    "and bytes 4 to 7 are the seal. The driver checks both, and so must a host of your own. The "
    "public map itself is computed only once."
)
_MASKED = (
    "Every secret is masked in two shares, against first-order power analysis. The evidence for "
    "that is simulated: no chip has been measured."
)
_MASKS_OFF = (
    "WARNING: THE MASKS ARE OFF. This build is for experiments. It has a masked core's circuit and "
    "requests, but the same masks in every request, so power analysis finds its keys. Never give "
    "it a real one: export the core again with protection='masked'."
)

_SEEDS = "Seeds and randomizers, from a cryptographic generator. The core makes none of its own."
_SOURCE = (
    "A true random source on the ports entropy and entropy_valid, in the domain of clk, which the "
    "CPU can neither read nor set. Its words must be independent and have full entropy, as from a "
    "conditioned source with health tests. The core only ignores a word that equals the one before."
)
_RATE = (
    "{words} of those words after every reset, even one by the driver, at any pace up to one a "
    "cycle. Until then a request with a secret gets UNSEEDED, and can be sent again. Later words "
    "are stirred in too, so leave the source running."
)
_SHARES = (
    "Each secret key or seed as two shares whose XOR it is. Draw one of them at random for every "
    "request, and never join them in software. A request's field entropy is stirred into the masks "
    "too, but does not count as a seed."
)
_SYNTHESIS = (
    "A synthesis that keeps {what} apart. The Verilog marks them with keep_hierarchy, keep and "
    "dont_touch. Do not flatten those modules, merge equivalent registers or retime: vivado.tcl "
    "has the options. Otherwise the protection is optimised away while every test still passes, so "
    "check the netlist."
)
_ONE_SET_A_KEY = (
    "A secret key of its own for each set. One seed that signs under two sets can give both keys "
    "away. The core binds a slot to the set that loaded it, but cannot tell if you load or send "
    "the same seed for another."
)


def _has_secrets(blueprint: Blueprint[P]) -> bool:
    return blueprint.operations != ("verify",)


def protections(blueprint: Blueprint[P]) -> list[str]:
    """Return the paragraphs that say what the core withstands."""
    found = []
    if blueprint.protection == "masks-off":
        found.append(_MASKS_OFF)
    if blueprint.protection == "none":
        found.append(_NO_PROTECTION)
    elif _has_secrets(blueprint):
        found.append(_CHECKED_TWICE)
    if blueprint.seal:
        found.append(_SEALED)
    if blueprint.protection == "masked":
        found.append(_MASKED)
    elif _has_secrets(blueprint) and not blueprint.masked:
        found.append(_NO_MASKING)
    return found


def duties(blueprint: Blueprint[P]) -> list[str]:
    """Return what the integrator must supply, without which the core is not safe."""
    found = []
    if _has_secrets(blueprint):
        found.append(_SEEDS)
        if len(blueprint.sets) > 1:
            found.append(_ONE_SET_A_KEY)
    if blueprint.entropy_words:
        found += [_SOURCE, _RATE.format(words=blueprint.entropy_words)]
    if blueprint.masked:
        found.append(_SHARES)
    if blueprint.protection != "none" and _has_secrets(blueprint):  # a verifier has no copies
        shares = "the shares and " if blueprint.masked else ""
        found.append(_SYNTHESIS.format(what=f"{shares}the duplicated logic"))
    return found


def text(blueprint: Blueprint[P]) -> str:
    """Return both as lines that read as Markdown and as plain text."""
    blocks = [textwrap.fill(paragraph, _LINE) for paragraph in protections(blueprint)]
    if needed := duties(blueprint):
        items = [
            textwrap.fill(item, _LINE, initial_indent="- ", subsequent_indent="  ")
            for item in needed
        ]
        blocks += ["You must supply:", "\n".join(items)]
    return "\n\n".join(blocks)
