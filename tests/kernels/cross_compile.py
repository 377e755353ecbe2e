"""Compile the entries for AArch64 on any machine: ``cross_compile.py FOLDER``.

numba lowers them for the NEON path and stops short of the host's code generator. Each gets a C
function of its own name that takes an array of 64-bit words, with seven for each buffer.
For each set in FOLDER/sets, it also writes the image of a workspace at a given address.
"""

import pickle
import sys
from dataclasses import astuple
from pathlib import Path

import llvmlite.binding as llvm
import numpy as np
from llvmlite import ir
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target

from mayo.primitives import cpu

TRIPLE, FEATURES = "aarch64-unknown-linux-gnu", "+neon,+aes"
cpu.TARGET = TRIPLE, "generic", FEATURES
cpu.PATH = cpu.choose("aarch64", "generic", FEATURES)

from mayo.backends.cpu import entries, probes  # noqa: E402
from mayo.backends.cpu.workspace import Layout, Workspace  # noqa: E402
from mayo.primitives.internals import compile_part  # noqa: E402
from mayo.primitives.jit import I64  # noqa: E402


def with_c_function(entry):
    context = cpu_target.target_context
    with global_compiler_lock:
        result = compile_part(entry.function, entry.argument_types())
        result.library.finalize()
    module = ir.Module()
    target = context.declare_function(module, result.fndesc)
    signature = ir.FunctionType(ir.VoidType(), [I64.as_pointer()])
    function = ir.Function(module, signature, entry.function.__name__)
    builder, (words,) = ir.IRBuilder(function.append_basic_block()), function.args
    # numba's first two arguments point to the result and to an exception.
    args = [builder.bitcast(words, x.type) for x in target.args[:2]]
    for i, argument in enumerate(target.args[2:], 1):
        slot = builder.bitcast(builder.gep(words, [I64(i)]), argument.type.as_pointer())
        args.append(builder.load(slot))
    builder.call(target, args)
    builder.ret_void()
    return [str(module), result.library.get_llvm_str()]


llvm.initialize_all_targets()
llvm.initialize_all_asmprinters()
machine = llvm.Target.from_triple(TRIPLE).create_target_machine(
    cpu="generic", features=FEATURES, opt=3, reloc="static", codemodel="small"
)
linked = None
for entry in entries.generate_keys, entries.sign, entries.verify, probes.solve_alone:
    for text in with_c_function(entry):
        part = llvm.parse_assembly(text)
        part.triple, part.data_layout = TRIPLE, str(machine.target_data)
        if linked is None:
            linked = part
        else:
            linked.link_in(part)
passes = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=3))
passes.getModulePassManager().run(linked, passes)
folder = Path(sys.argv[1])
(folder / "kernels.s").write_text(machine.emit_assembly(linked.clone()))
(folder / "kernels.o").write_bytes(machine.emit_object(linked))

address, sets = pickle.loads((folder / "sets").read_bytes())
for p in sets:
    layout = Layout(p)
    workspace = Workspace(layout)
    fields = np.array(astuple(layout.fields(address)), np.int64).tobytes()
    (folder / p.name).write_bytes(fields + workspace.array[len(fields) :].tobytes())
