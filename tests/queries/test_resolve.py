import pytest

import mirprior
from mirprior.base.errors import UnresolvedNameError
from mirprior.data.entity_index import EntityIndex


def test_suggestions_have_the_order_of_a_query_error(real):
    index = EntityIndex(mirprior.load())
    expected = {"osteoperosis": "Osteoporosis", "prostrate": "Prostatic Neoplasms", "pSS": "Sjogren's Syndrome"}
    for row in mirprior.resolve_diseases(expected).itertuples():
        assert row.suggestions.startswith(expected[row.input])
        with pytest.raises(UnresolvedNameError, match=f"Did you mean: {row.suggestions}"):
            index.resolve_disease(row.input)


def test_suggestions_load_no_data_if_its_files_are_missing(monkeypatch):
    monkeypatch.setattr("mirprior.queries.resolve.load", lambda name: pytest.fail(f"{name} was loaded"))
    assert mirprior.resolve_diseases("prostrate")["suggestions"][0].startswith("Prostatic Neoplasms; ")
