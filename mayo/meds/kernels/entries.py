"""The kernels that Python calls. The first argument of each is the address of a workspace.

An operation is ``begin_*``, ``make_commitments`` for all the rounds, ``hash_more`` for the
message, and ``finish_*``. An expanded public key is the s arranged codes. An expanded secret key
is G_0, then the matrices in the order of the compact key.
"""

from mayo.meds.kernels.codes import decompress_g, expand_syst_mat
from mayo.meds.kernels.elimination import is_invertible
from mayo.meds.kernels.keygen import write_key_pair
from mayo.meds.kernels.packing import compress, decompress
from mayo.meds.kernels.products import multiply_squares
from mayo.meds.kernels.rounds import commit, matrices_of
from mayo.meds.kernels.tree import assign_slots, grow_tree, parse_hash, write_path
from mayo.meds.kernels.workspace import SALT_BYTES, SEED_BYTES, fields_at
from mayo.primitives.entry import Entry
from mayo.primitives.keccak import SPONGE_BYTES, absorb, finish, shake256, squeeze
from mayo.primitives.memory import address_of, clear, copy, load_byte, wipe_stack


@Entry
def generate_meds_key(workspace: int, delta: bytes, pk: bytearray, sk: bytearray) -> None:
    """Write the public key and the secret key of the seed delta."""
    write_key_pair(fields_at(workspace), address_of(pk), address_of(sk), address_of(delta))
    wipe_stack()


@Entry
def expand_secret_key(workspace: int, key: int, sk: bytes) -> bool:
    """Write an expanded secret key to ``key``, and return whether every matrix is invertible."""
    w, sound = fields_at(workspace), True
    expand_syst_mat(w, key, address_of(sk) + SEED_BYTES)
    for i in range(2 * (w.s - 1)):
        M = key + w.code_stride + i * w.matrix_stride
        decompress(w, M, address_of(sk) + 2 * SEED_BYTES + i * w.matrix_bytes, w.n * w.n)
        sound &= is_invertible(w, M)
    wipe_stack()
    return sound


@Entry
def expand_public_key(workspace: int, key: int, pk: bytes) -> None:
    """Write an expanded public key to ``key``."""
    w = fields_at(workspace)
    expand_syst_mat(w, key, address_of(pk))
    for i in range(1, w.s):
        data = address_of(pk) + SEED_BYTES + (i - 1) * w.public_code_bytes
        decompress_g(w, key + i * w.code_stride, data)


@Entry
def begin_signing(workspace: int, randomness: bytes) -> None:
    """Grow the seed tree from a signature's randomness, with every challenge 0 so far."""
    w = fields_at(workspace)
    shake256(w.sponge, w.node, w.tree_seed_bytes + SALT_BYTES, address_of(randomness), SEED_BYTES)
    grow_tree(w, w.node, w.node + w.tree_seed_bytes, 0)
    clear(w.h, w.t)
    clear(w.transcript, SPONGE_BYTES)
    wipe_stack()


@Entry
def begin_verifying(workspace: int, signature: bytes) -> bool:
    """Read a signature's challenges, responses and path.

    Return whether the responses are canonical.
    """
    w, response = fields_at(workspace), address_of(signature)
    path, salt = response + 2 * w.w * w.matrix_bytes, response + len(signature) - SALT_BYTES
    parse_hash(w, salt - w.digest_bytes)
    for i in range(w.t):
        if load_byte(w.h + i):
            for M in matrices_of(w, i):
                if not decompress(w, M, response, w.n * w.n):
                    return False
                response += w.matrix_bytes
    assign_slots(w)
    grow_tree(w, salt, salt, path)
    clear(w.transcript, SPONGE_BYTES)
    return True


@Entry
def make_commitments(
    workspace: int, run: int, key: int, start: int, stop: int, out: bytearray
) -> bool:
    """Make the commitments of the rounds from ``start`` to ``stop`` of the workspace ``run``.

    They go to ``out``, or are hashed at once if that is empty. Return False if a response gives
    no commitment.
    """
    to = address_of(out) if len(out) else 0
    made = commit(fields_at(workspace), fields_at(run), key, start, stop, to)
    wipe_stack()
    return made


@Entry
def hash_more(workspace: int, data: bytes) -> None:
    """Add commitments, or a part of the message, to the hash that gives the challenge."""
    absorb(fields_at(workspace).transcript, address_of(data), len(data))


@Entry
def finish_signing(workspace: int, key: int, signature: bytearray) -> None:
    """Draw the challenge, and write the signature that answers it.

    ``signature`` comes filled with zeros, which the unused slots of the path keep.
    """
    w, out = fields_at(workspace), address_of(signature)
    salt, entries = out + len(signature) - SALT_BYTES, w.n * w.n
    copy(salt, w.nodes, SALT_BYTES)
    finish(w.transcript)
    squeeze(w.transcript, salt - w.digest_bytes, w.digest_bytes)
    parse_hash(w, salt - w.digest_bytes)
    for i in range(w.t):
        (A, B), h = matrices_of(w, i), load_byte(w.h + i)
        if h:
            A_inv = key + w.code_stride + (h - 1) * w.matrix_stride
            multiply_squares(w, w.square, A, A_inv)
            compress(w, out, w.square, entries)
            multiply_squares(w, w.square, A_inv + (w.s - 1) * w.matrix_stride, B)
            compress(w, out + w.matrix_bytes, w.square, entries)
            out += 2 * w.matrix_bytes
    assign_slots(w)
    write_path(w, out)
    wipe_stack()


@Entry
def finish_verifying(workspace: int, digest: bytearray) -> None:
    """Write the digest, which a valid signature has too."""
    transcript = fields_at(workspace).transcript
    finish(transcript)
    squeeze(transcript, address_of(digest), len(digest))
