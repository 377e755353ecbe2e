"""MEDS with galois, to be read beside "Unified MEDS Accelerator" (the paper).

It is the judge of the kernels and the circuits, and it is neither fast nor constant-time.
Where the paper's algorithms and the MEDS team's known answers disagree, it follows the answers.
Matrices are arrays over ``field(p)``; a code is its k x mn generator matrix.
"""

from mayo.meds.reference.algebra import field, is_invertible, pi, systematic_form
from mayo.meds.reference.encoding import compress, compress_g, decompress, decompress_g
from mayo.meds.reference.keygen import (
    ExpandedPublicKey,
    ExpandedSecretKey,
    expand_pk,
    expand_sk,
    key_gen,
)
from mayo.meds.reference.sampling import expand_inv_mat, expand_syst_mat, parse_hash, xof
from mayo.meds.reference.signing import Round, Trace, commit, sign, trace_sign, verify
from mayo.meds.reference.tree import path_to_seed_tree, seed_tree, seed_tree_to_path

__all__ = [
    "ExpandedPublicKey",
    "ExpandedSecretKey",
    "Round",
    "Trace",
    "commit",
    "compress",
    "compress_g",
    "decompress",
    "decompress_g",
    "expand_inv_mat",
    "expand_pk",
    "expand_sk",
    "expand_syst_mat",
    "field",
    "is_invertible",
    "key_gen",
    "parse_hash",
    "path_to_seed_tree",
    "pi",
    "seed_tree",
    "seed_tree_to_path",
    "sign",
    "systematic_form",
    "trace_sign",
    "verify",
    "xof",
]
