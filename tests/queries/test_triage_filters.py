import pandas as pd
import pytest

import mirprior
from mirprior.base.errors import InputError

TABLE = pd.DataFrame(
    {
        "miRNA": ["miR-21-5p", "miR-10b", "banana", "miR-1", "miR-133a"],
        "logFC": [2, -3, 1, 0.5, 4],
        "FDR": [0.01, 0.001, 0.02, 0.6, None],
        "status": list("abcde"),
    }
)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, "abcde"),
        ({"significant": True}, "abc"),
        ({"significant": True, "alpha": 0.005}, "b"),
        ({"unreported": True}, "bde"),
        ({"significant": True, "unreported": True}, "b"),
        ({"contains": "miR21"}, "a"),
        ({"contains": "MIR-1"}, "bde"),
        ({"significant": True, "alpha": 0, "contains": "let"}, ""),
        ({"sort": "p_value"}, "bacde"),
        ({"sort": "up"}, "eacdb"),
        ({"sort": "down"}, "bdcae"),
    ],
)
def test_filters_select_and_sort_the_rows(findings, options, expected):
    table = mirprior.fit(findings).triage(TABLE, "lung cancer", **options)
    assert "".join(table["status"]) == expected
    assert any(f"keep {len(expected)} of the 5" in note for note in table.attrs["notes"]) == (len(expected) < 5)


def test_significant_filter_requires_p_values(findings):
    with pytest.raises(InputError, match="`p_column`"):
        mirprior.fit(findings).triage(["miR-21"], "lung cancer", significant=True)
