"""Runs the LLVM IR that numba-cuda makes of the kernels on this CPU, a block at a time.

This shows what the simulator hides: numba's integer types, full-sized blocks, and races. Each
thread is a coroutine that runs from one barrier to the next before another gets a turn, in an
order that the test chooses, so a missing barrier changes the result. Memory starts as noise.
The plan is an argument here, not a constant, so that one compilation serves every set.
"""

import ctypes
import re

import llvmlite.binding as llvm
import numpy as np
from numba import typeof, types
from numba.cuda.compiler import _compile_pyfunc_with_fixup
from without_gpu import H100

from mayo.backends.cuda.kernels import entry
from mayo.backends.cuda.plan import SHARED_LIMIT, Operation, Tuning

_CONTEXT_BYTES, _STACK_BYTES, _GUARD_WORDS = 8192, 1 << 18, 64
_libc = ctypes.CDLL(None)
llvm.initialize_native_target()  # numba does this only once it compiles for the CPU
llvm.initialize_native_asmprinter()

# @state holds: the turn, the threads, their contexts, their order, the block, the shared bytes.
_RUNTIME = """
@state = global [6 x i64] zeroinitializer
@arguments = global [128 x i64] zeroinitializer
@shared = global [SHARED_WORDS x i64] zeroinitializer
declare i32 @swapcontext(ptr, ptr)
declare i32 @llvm.vector.reduce.add.v4i32(<4 x i32>)

define i64 @field(i64 %i) {
  %at = getelementptr i64, ptr @state, i64 %i
  %value = load i64, ptr %at
  ret i64 %value
}
define i32 @small_field(i64 %i) {
  %value = call i64 @field(i64 %i)
  %small = trunc i64 %value to i32
  ret i32 %small
}
define ptr @context() {
  %turn = call i64 @field(i64 0)
  %first = call i64 @field(i64 2)
  %base = inttoptr i64 %first to ptr
  %at = getelementptr [CONTEXT_BYTES x i8], ptr %base, i64 %turn
  ret ptr %at
}
define void @next_turn() {
  %turn = call i64 @field(i64 0)
  %threads = call i64 @field(i64 1)
  %sum = add i64 %turn, 1
  %next = urem i64 %sum, %threads
  store i64 %next, ptr @state
  ret void
}
define void @barrier() {
  %from = call ptr @context()
  call void @next_turn()
  %to = call ptr @context()
  call i32 @swapcontext(ptr %from, ptr %to)
  ret void
}
define i32 @look_up(i64 %table, i32 %word, i32 %weights) {
  %a = bitcast i32 %word to <4 x i8>
  %b = bitcast i32 %weights to <4 x i8>
  %wide_a = zext <4 x i8> %a to <4 x i32>
  %wide_b = zext <4 x i8> %b to <4 x i32>
  %products = mul <4 x i32> %wide_a, %wide_b
  %sum = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %products)
  %base = inttoptr i64 %table to ptr
  %at = getelementptr i8, ptr %base, i32 %sum
  %entry = load i32, ptr %at
  ret i32 %entry
}
define i32 @thread() {
  %turn = call i64 @field(i64 0)
  %order = call i64 @field(i64 3)
  %base = inttoptr i64 %order to ptr
  %at = getelementptr i32, ptr %base, i64 %turn
  %thread = load i32, ptr %at
  ret i32 %thread
}
""".replace("CONTEXT_BYTES", str(_CONTEXT_BYTES)).replace(
    "SHARED_WORDS", str(SHARED_LIMIT // 8 + _GUARD_WORDS)
)

_REWRITES = {
    r'^(target |!nvvm|![0-9]+ = .*@|@"llvm.used"|declare .*"llvm.nvvm).*': "",
    r'^@"_cudapy_smem_\d+" = .*': "",
    r'addrspacecast .*@"_cudapy_smem_\d+"': "bitcast ptr @shared",
    r'@"llvm.nvvm.barrier0"': "@barrier",
    r'@"llvm.nvvm.read.ptx.sreg.tid.."': "@thread",
    r'@"llvm.nvvm.read.ptx.sreg.ntid.."\(\)': "@small_field(i64 1)",
    r'@"llvm.nvvm.read.ptx.sreg.ctaid.."\(\)': "@small_field(i64 4)",
    r'asm sideeffect .*dp4a.*"=r,l,r,r"': "@look_up",
    r"asm sideeffect .*dynamic_smem_size.*": "@small_field(i64 5)",
}
_DECLARATIONS = """
@shared = external global i64
declare void @barrier()
declare i32 @thread()
declare i32 @look_up(i64, i32, i32)
declare i32 @small_field(i64)
"""


def _parsed(text):
    for pattern, replacement in _REWRITES.items():
        text = re.sub(pattern, replacement, text, flags=re.MULTILINE)
    return llvm.parse_assembly(text + _DECLARATIONS)


def _start_of_thread(kernel):
    """Return a function with no arguments that calls the kernel with those in @arguments."""
    kinds = ["i64" if str(x.type) == "i64" else "ptr" for x in kernel.arguments]
    loads = [
        f"%a{i} = load {kind}, ptr getelementptr (i64, ptr @arguments, i64 {i})"
        for i, kind in enumerate(kinds)
    ]
    call = ", ".join(f"{kind} %a{i}" for i, kind in enumerate(kinds))
    return "\n".join(
        [
            f'declare void @"{kernel.name}"({", ".join(kinds)})',
            "define void @start() {",
            *loads,
            f'call void @"{kernel.name}"({call})',
            "call void @next_turn()\nret void\n}",
        ]
    )


class _Kernel:
    def __init__(self, operation, plan):
        signature = (typeof(plan), *[types.int64[::1]] * 4)
        options = {"device": False, "abi": "numba", "cc": H100}
        library, _ = _compile_pyfunc_with_fixup(entry(operation), signature, **options)
        module, *others = map(_parsed, library.llvm_strs)
        runtime = _RUNTIME + _start_of_thread(module.get_function(library._entry_name))
        for other in [*others, llvm.parse_assembly(runtime)]:
            module.link_in(other)
        machine = llvm.Target.from_default_triple().create_target_machine(opt=0, jit=True)
        module.triple, module.data_layout = machine.triple, str(machine.target_data)
        self.engine = llvm.create_mcjit_compiler(module, machine)
        self.engine.finalize_object()
        self.start = ctypes.c_void_p(self.engine.get_function_address("start"))
        self.state, self.arguments = self._words("state", 6), self._words("arguments", 128)
        self.shared = self._words("shared", SHARED_LIMIT // 8 + _GUARD_WORDS)

    def _words(self, name, count):
        address = self.engine.get_global_value_address(name)
        return np.ctypeslib.as_array((ctypes.c_int64 * count).from_address(address))

    def run_block(self, block, order, shared_bytes):
        threads = len(order)
        contexts = np.zeros((threads + 1, _CONTEXT_BYTES // 8), np.int64)
        stacks = np.empty((threads, _STACK_BYTES), np.uint8)
        at = [ctypes.c_void_p(context.ctypes.data) for context in contexts]
        for i in range(threads):
            _libc.getcontext(at[i])
            contexts[i, 1:5] = (
                at[i + 1].value,
                stacks[i].ctypes.data,
                0,
                _STACK_BYTES,
            )  # link, stack
            _libc.makecontext(at[i], self.start, 0)
        self.state[:] = 0, threads, at[0].value, order.ctypes.data, block, shared_bytes
        _libc.swapcontext(at[threads], at[0])


class HostGpu:
    """Stands in for ``mayo.backends.cuda.gpu.Gpu``."""

    name, simulated = "this CPU", False

    def __init__(self):
        self.tuning, self.order, self.kernels = Tuning(), "ascending", {}
        self.random, self.lane_bytes = np.random.default_rng(1), None
        self.left_behind = []  # the workspaces, as the last launch left them

    def upload(self, array):
        return array

    def _noise(self, words):
        return self.random.integers(-(2**63), 2**63, words)

    def _order(self, threads):
        ascending = np.arange(threads, dtype=np.int32)
        if self.order == "shuffled":
            return self.random.permutation(ascending)
        return ascending if self.order == "ascending" else ascending[::-1].copy()

    def run(self, operation, plan, tables, batch, take):
        if operation is Operation.TRACE:  # the same code, with another plan
            operation = Operation.SIGN
        if operation not in self.kernels:
            self.kernels[operation] = _Kernel(operation, plan)
        kernel, used = self.kernels[operation], plan.shared_bytes // 8
        for launch in batch.launches(64, 2**20):
            sizes = launch.words, launch.items * plan.out_words, launch.items * plan.workspace_words
            guard = self._noise(_GUARD_WORDS)
            data, out, workspaces = (np.append(self._noise(size), guard) for size in sizes)
            launch.write(data)
            arguments = [*plan]
            for x in (tables, data, out, workspaces):
                arguments += [0, 0, len(x), 8, x.ctypes.data, len(x), 8]
            kernel.arguments[: len(arguments)] = arguments
            for block in range(plan.blocks(launch.items)):
                kernel.shared[: used + _GUARD_WORDS] = np.append(self._noise(used), guard)
                kernel.run_block(block, self._order(plan.block_threads), plan.shared_bytes)
                assert (kernel.shared[used:][:_GUARD_WORDS] == guard).all(), "shared overrun"
            for x in (data, out, workspaces):
                assert (x[-_GUARD_WORDS:] == guard).all(), "overrun"
            self.left_behind = kernel.shared[:used] if plan.in_shared else workspaces[: sizes[2]]
            take(out[: sizes[1]].view(np.uint8).reshape(launch.items, -1))
