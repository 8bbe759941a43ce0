"""Lower bounds slightly below the figures in docs/default-model.md."""

import pytest

import mirprior


@pytest.mark.parametrize(
    ("arguments", "min_ratios"),
    [
        ({"data": "pairs-5430"}, {"ap": 1.45, "map": 1.95}),
        ({"data": "typed-2.0", "protocol": "types"}, {"top1": 1.1}),
        ({"data": "current", "protocol": "time", "cut": 33_400_000}, {"ap": 1.23, "map": 1.045}),
    ],
    ids=["pairs", "types", "time"],
)
def test_default_outperforms_popularity_by_the_minimum_ratio(real, arguments, min_ratios):
    result = mirprior.evaluate(**arguments, jobs=1)
    for metric, ratio in min_ratios.items():
        assert result.get_value("default", metric) >= ratio * result.get_value("popularity", metric)
