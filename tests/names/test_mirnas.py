import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mirprior.names.mirnas import resolve_mirna
from mirprior.sources.reference.mirbase import load_local_mirbase, read_mirbase

NAME_VARIANTS = [
    ("hsa-miR-21-5p", "hsa-mir-21", "5p"),
    *((name, "hsa-mir-21", "") for name in ("miR-21", "miRNA-21", "microRNA 21", "MIR21", ">hsa-mir-21", "mir21")),
    ("hsa-miR-16-5p", "hsa-mir-16", "5p"),
    ("hsa-mir-16-1", "hsa-mir-16", ""),
    ("hsa-mir-16-2", "hsa-mir-16", ""),
    ("MIRLET7A1", "hsa-let-7a", ""),
    ("MIR29B2", "hsa-mir-29b", ""),
    ("hsa-mir-200C", "hsa-mir-200c", ""),
    ("Hsa-mir-93", "hsa-mir-93", ""),
    ("hsa-miR-548as-3p", "hsa-mir-548as", "3p"),
    ("hsa-miR-129-2-3p", "hsa-mir-129", "3p"),
    (">hsa-miR-21-5p MIMAT0000076 Homo sapiens miR-21-5p", "hsa-mir-21", "5p"),
]
MALFORMED_NAMES = [
    "hsa.miR.21.5p", "has-miR-21-5p", "hsa_miR_21_5p", "hsa\u2013miR\u201121\u22125p", "hsa-miR\u00a021-5p",
    "hsa-miR-21-5p.1", "hsa-miR-21-5p_st",
]  # fmt: skip


@pytest.fixture(params=["rules", "mirbase"])
def mirbase(request):
    if request.param == "mirbase":
        request.getfixturevalue("real")
    return load_local_mirbase()


@pytest.mark.parametrize(("text", "name", "arm"), NAME_VARIANTS)
def test_name_variant_resolves(mirbase, text, name, arm):
    (match,) = resolve_mirna(text, mirbase)
    assert (match.status, match.name, match.arm) == ("resolved", name, arm)


@pytest.mark.parametrize("text", MALFORMED_NAMES)
def test_malformed_name_resolves_with_a_note(mirbase, text):
    (match,) = resolve_mirna(text, mirbase)
    assert (match.name, match.arm, match.note) == ("hsa-mir-21", "5p", "spelling repaired")


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("hsa-miR-192-5p/215-5p", ["192", "215"]),
        ("miR-34b/c", ["34b", "34c"]),
        ("hsa-miR-106a-5p+hsa-miR-17-5p", ["106a", "17"]),
    ],
)
def test_label_with_several_names_has_a_match_for_each(mirbase, text, numbers):
    matches = resolve_mirna(text, mirbase)
    assert [match.name for match in matches] == [f"hsa-mir-{number}" for number in numbers]
    assert all("one measurement" in match.note for match in matches)


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("let-7", "ambiguous"),
        ("miR-17-92", "ambiguous"),
        ("mmu-miR-15b-5p", "non_human"),
        ("mmu-miR-221/222", "non_human"),
        ("ebv-miR-BART1-5p", "non_human"),
        ("banana", "unknown"),
        ("", "unknown"),
    ],
)
def test_unresolved_label_has_a_status_and_no_name(mirbase, text, status):
    assert {(match.status, match.name) for match in resolve_mirna(text, mirbase)} == {(status, "")}


def test_family_match_lists_its_members(mirbase):
    assert "hsa-let-7i" in resolve_mirna("let-7", mirbase)[0].choices


def test_accession_is_unknown_without_mirbase():
    (match,) = resolve_mirna("MI0000077", None)
    assert match.status == "unknown"
    assert "miRBase" in match.note


@pytest.mark.parametrize(
    ("text", "status", "name", "arm"),
    [
        ("MI0000077", "resolved", "hsa-mir-21", ""),
        ("MIMAT0000062", "resolved", "hsa-let-7a", "5p"),
        ("hsa-miR-21*", "resolved", "hsa-mir-21", "3p"),
        ("hsa-miR-202*", "resolved", "hsa-mir-202", "5p"),
        ("hsa-mir-499", "resolved", "hsa-mir-499a", ""),
        ("hsa-mir-499a", "resolved", "hsa-mir-499a", ""),
        ("hsa-miR-720", "withdrawn", "hsa-mir-720", ""),
        ("hsa-mir-3607", "withdrawn", "hsa-mir-3607", ""),
        ("miR-200", "ambiguous", "", ""),
        ("hsa-miR-99999", "unknown", "", ""),
    ],
)
def test_mirbase_resolves_accessions_stars_and_former_names(real, text, status, name, arm):
    (match,) = resolve_mirna(text, load_local_mirbase())
    assert (match.status, match.name, match.arm) == (status, name, arm)


def test_every_mature_name_and_accession_resolves_to_its_hairpin(real):
    mirbase = load_local_mirbase()
    all_mature = {mature for mirna in mirbase.mirnas.values() for mature in mirna.mature}
    assert len({mature.accession for mature in all_mature}) == 2656
    for mature in all_mature:
        for text in (mature.name, mature.accession):
            for match in resolve_mirna(text, mirbase):
                assert mature.accession in [other.accession for other in mirbase.mirnas[match.name].mature], text


def test_mirbase_files_are_parsed_and_indexed(tmp_path):
    entry = """ID   hsa-mir-9001-{0}        standard; RNA; HSA; 20 BP.
AC   MI900000{0};
FT   miRNA           2..7
FT                   /accession="MIMAT9000001"
FT                   /product="hsa-miR-9001a"
SQ   Sequence 20 BP;
     acguacguac guacguacgu        20
//
""".replace("mir-9001-", "mir-9001a-")
    (tmp_path / "miRNA.dat.gz").write_bytes(gzip.compress((entry.format(1) + entry.format(2)).encode()))
    (tmp_path / "aliases.txt").write_text("MI9000001\thsa-mir-9001;hsa-mir-9001a-1;\nMI9000003\thsa-mir-9003;\n")
    (tmp_path / "miFam.dat").write_text("AC   MIPF9\nID   mir-9001\nMI   MI9000001  hsa-mir-9001a-1\n//\n")
    (tmp_path / "hsa.gff3").write_text("chr1\t.\tmiRNA_primary_transcript\t5\t25\t.\t+\t.\tID=MI9000002;Name=x\n")
    mirbase = read_mirbase(tmp_path)
    mirna = mirbase.mirnas["hsa-mir-9001a"]
    assert (mirna.accessions, mirna.family, mirna.loci) == (
        ("MI9000001", "MI9000002"),
        "mir-9001",
        (("chr1+", 5),),
    )
    assert [(mature.sequence, mature.arm) for mature in mirna.mature] == [("CGUACG", "5p")]
    assert resolve_mirna("miR-9001", mirbase)[0].name == "hsa-mir-9001a"
    assert resolve_mirna("miR-9003", mirbase)[0].status == "withdrawn"


@given(
    st.integers(1, 9999),
    st.sampled_from(["", "a", "ab"]),
    st.sampled_from("-._ "),
    st.sampled_from([str.upper, str.lower]),
)
def test_resolution_preserves_the_number_and_letters(number, letters, separator, convert_case):
    (match,) = resolve_mirna(convert_case(separator.join(["hsa", "miR", f"{number}{letters}", "3p"])), None)
    assert (match.name, match.arm) == (f"hsa-mir-{number}{letters}", "3p")


@given(st.text("hsamirletMIAT0123456789-/*. p+", max_size=30) | st.text(max_size=20))
def test_resolution_is_idempotent(text):
    for match in resolve_mirna(text, None):
        assert not match.name or resolve_mirna(match.name, None)[0].name == match.name
