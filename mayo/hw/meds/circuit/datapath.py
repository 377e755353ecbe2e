"""The core's blocks, and the wires between them."""

from amaranth import Module, Mux, Signal
from amaranth.lib import wiring

from mayo.hw.meds.circuit.challenge import Challenge
from mayo.hw.meds.circuit.codes import CodeLoader
from mayo.hw.meds.circuit.commit import CompressHash
from mayo.hw.meds.circuit.invertible import Invertible
from mayo.hw.meds.circuit.parts import Block, serve
from mayo.hw.meds.circuit.pi import Pi
from mayo.hw.meds.circuit.pipeline import Pipeline
from mayo.hw.meds.circuit.store import Store, seek_job
from mayo.hw.meds.circuit.systematic import SystematicForm
from mayo.hw.meds.circuit.tree import SeedTree
from mayo.hw.meds.circuit.xof import Xof, xof_job


def _share(m: Module, source: wiring.PureInterface, readers: list[wiring.PureInterface]) -> None:
    """Offer a stream of elements to readers that are never ready together."""
    for reader in readers:
        m.d.comb += [reader.value.eq(source.value), reader.valid.eq(source.valid)]
        with m.If(reader.ready):
            m.d.comb += [source.ready.eq(1), source.closing.eq(reader.closing)]


class Datapath:
    """The core's blocks as submodules of ``parent``, whose steps give them their jobs.

    The XOF and the store have other clients too, so the parent reaches them through these:

    - ``xof_job``: a job for the XOF.
    - ``seek``: a job that moves the store's place of reading.
    - ``import_digest``: while it is high the XOF imports the digest, and else the store's words.
    """

    def __init__(self, m: Module, parent: Block) -> None:
        config = parent.config
        self.store = store = parent.add(m, "store", Store(config))
        self.xof = xof = parent.add(m, "xof", Xof(config))
        self.loader = loader = parent.add(m, "loader", CodeLoader(config))
        self.tree = tree = parent.add(m, "tree", SeedTree(config))
        self.challenge = challenge = parent.add(m, "challenge", Challenge(config))
        self.pipeline = pipeline = parent.add(m, "pipeline", Pipeline(config))
        self.expand = expand = parent.add(m, "stage1", Invertible(config))
        self.pi = pi = parent.add(m, "stage2", Pi(config))
        systematic = parent.add(m, "stage3", SystematicForm(config))
        self.hash = parent.add(m, "stage4", CompressHash(config))

        self.xof_job = xof_job(config).create(path=("xof_job",))
        self.seek = seek_job(config).create(path=("seek",))
        serve(m, xof.job, [self.xof_job, tree.xof, expand.xof])
        serve(m, store.seek, [self.seek, expand.seek])
        _share(m, xof.sampled, [loader.sampled, expand.sampled])
        _share(m, store.unpacked, [loader.unpacked, expand.unpacked])
        wiring.connect(m, xof.squeezed, challenge.i)
        wiring.connect(m, self.hash.code, systematic.result)

        self.import_digest = Signal()
        for source, chosen in ((store.words, 0), (self.hash.digest, 1)):
            with m.If(self.import_digest == chosen):
                wiring.connect(m, source, xof.imported)

        stages = (expand, pi, systematic, self.hash)
        for port, stage in zip(pipeline.stages, stages, strict=True):
            m.d.comb += [stage.job.valid.eq(port.valid), port.ready.eq(stage.job.ready)]
        m.d.comb += [
            expand.job.payload.eq(pipeline.stages[0].payload),
            pi.job.payload.challenge.eq(pipeline.stages[1].payload.challenge),
            pi.job.payload.respond.eq(pipeline.job.payload.respond),
            pi.code.eq(loader.o),
            pi.operand.eq(expand.o),
            pi.side.eq(pipeline.side),
            systematic.i.eq(pi.o),
            systematic.side.eq(pipeline.side),
            pipeline.singular.eq(systematic.singular),
            challenge.node.eq(Mux(tree.job.valid, tree.node, pipeline.node)),
            pipeline.challenge.eq(challenge.value),
            tree.marked.eq(challenge.value != 0),
        ]
