"""No secret stays in the MEDS core."""

import pytest
from amaranth import Fragment
from leftovers import Places
from streams import simulate

from mayo import hw, meds
from mayo.hw.host.protocol import frame, response
from mayo.hw.lib.commands import Command, Status
from mayo.hw.meds import protocol
from mayo.hw.sim.pysim import drive
from mayo.meds import reference

P = meds.Params(q=251, n=3, s=2, t=3, w=1, digest_bytes=16)


@pytest.mark.parametrize("excess", [b"", b"too long"])
def test_nothing_that_depends_on_a_secret_is_left_behind(excess):
    circuit = hw.MedsAccelerator(P, s1=2, s2=2, s3=2, s4=1, s_mat=2).component()
    design = Fragment.get(circuit, None)
    places = Places(design)

    async def sign(ctx, secret):
        fields = [reference.key_gen(P, bytes([secret]) * 32)[1], bytes([secret]) * 32]
        packet = frame(Command.SIGN, 0, fields, protocol.fields(P, Command.SIGN).values(), b"")
        during = []

        def note():
            if not during and ctx.get(circuit.m_axis.tvalid):
                during.extend(places.read(ctx))

        run = await drive(ctx, circuit, packet + excess, 50_000, note)
        assert response(run.packet).status == (Status.LONG_PACKET if excess else Status.OK)
        return during, places.read(ctx)

    async def testbench(ctx):
        (during_1, after_1), (during_2, after_2) = await sign(ctx, 1), await sign(ctx, 2)
        assert places.differences(after_1, after_2) == set()
        assert ("engine", "store", "packet") in places.differences(during_1, during_2)

    simulate(design, testbench)
