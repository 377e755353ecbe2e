"""What the manual claims on the strength of stored results, which need not be fresh."""

from mayo.analysis.papers import stored
from mayo.analysis.papers.stored.table import EVERY_FAULT, RANDOM_FAULTS, T_TESTS
from mayo.physical.verdicts import OUTCOMES


def test_only_the_masked_core_with_its_masks_passes_the_t_test():
    traces_that_pass = set()
    for job in T_TESTS.values():
        test = stored.result(job.command).data
        protected = "--protection masked" in job.command and "--no-masks" not in job.command
        assert test["leaks"] is not protected
        assert test["leaks"] is not None, "an inconclusive test is no evidence"
        if protected:
            traces_that_pass.add(test["traces"])
        else:
            assert test["traces"] <= 1_000
    assert max(traces_that_pass) >= 100_000


def test_faults_do_harm_to_the_plain_core_alone():
    for job in [*RANDOM_FAULTS.values(), *EVERY_FAULT.values()]:
        campaign, protected = stored.result(job.command).data, "--protection" in job.command
        assert set(campaign["counts"]) == set(OUTCOMES)
        assert bool(campaign["counts"]["exposes the oil space"]) is not protected
        assert campaign["verdict"] == ("pass" if protected else "fail")
