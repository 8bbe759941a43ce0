from urllib.parse import parse_qs, urlsplit

import pytest

from mirprior.queries.evidence.pubmed_links import build_search_urls


def build_search_term(mirna):
    return parse_qs(urlsplit(build_search_urls([mirna], "Asthma")[0]).query)["term"][0]


@pytest.mark.parametrize(
    ("number", "former_numbers"),
    [
        ("21", []),
        ("124", ["124a"]),
        ("128", ["128a", "128b"]),
        ("451a", ["451"]),
        ("181a", ["213"]),
        ("365b", ["365"]),
        ("34a", []),
        ("199a", []),
    ],
)
def test_search_has_former_names_and_no_wider_family(real, number, former_numbers):
    names = [f"{prefix}-{name}" for name in [number, *former_numbers] for prefix in ("miR", "microRNA", "miRNA")]
    assert build_search_term(f"hsa-mir-{number}") == f"({' OR '.join(names)}) AND (asthma)"


def test_search_without_mirbase_has_only_the_current_name():
    assert build_search_term("hsa-mir-181a") == "(miR-181a OR microRNA-181a OR miRNA-181a) AND (asthma)"
    assert build_search_term("hsa-let-7a") == "(let-7a) AND (asthma)"
