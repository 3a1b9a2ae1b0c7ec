import json
import random

import pytest

from thrice.results.graders.profiles import diff_profiles
from thrice.results.graders.ratios import Finding, Metric, ratio_of


def noisy(noise, mean):
    return [mean * noise.lognormvariate(0, 0.05) for _ in range(6)]


def test_the_interval_holds_the_true_ratio_as_often_as_it_claims():
    noise = random.Random(7)
    found = [ratio_of(Metric.COLD_TIME, noisy(noise, 1), noisy(noise, 2)) for _ in range(5000)]
    covered = sum(ratio.low < 2 < ratio.high for ratio in found) / len(found)
    assert covered == pytest.approx(0.99, abs=0.005)
    assert {ratio.finding for ratio in found} == {Finding.HIGHER}


def test_equal_builds_seldom_show_a_difference():
    noise = random.Random(8)
    found = [ratio_of(Metric.COLD_TIME, noisy(noise, 1), noisy(noise, 1)) for _ in range(1000)]
    assert sum(ratio.finding is not Finding.NO_DIFFERENCE for ratio in found) <= 20


@pytest.mark.parametrize(("b", "finding"), [(1_000_003, "no difference seen"), (990_000, "lower")])
def test_an_exact_count_needs_a_change_worth_a_word(b, finding):
    assert ratio_of(Metric.COLD_ALLOCATIONS, [1_000_000] * 2, [b] * 2).finding == finding


def profile(stacks):
    return [json.dumps({"stack": path.split(), "allocations": n}) for path, n in stacks.items()]


def test_the_function_is_named_and_not_the_callers_that_only_lead_to_it():
    old = {"main read parse": 5000, "main link": 1000}
    new = old | {"main read walk": 100, "main read walk walk visit": 650, "main link": 1250}
    found = diff_profiles(profile(old), profile(new))
    assert [(f.function, f.added, f.share_pct) for f in found.functions] == [
        ("main", 1000, 100),
        ("walk", 750, 75),
        ("visit", 650, 65),
        ("link", 250, 25),
    ]
    assert diff_profiles(profile(old), profile(old)).functions == ()
