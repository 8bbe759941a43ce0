import re

import pytest

from mirprior.names.annotations import ISOMIR_NOTE
from mirprior.names.mirna_syntax import expand_shorthand, guess_mirna, looks_like_mirna, parse_mirna, parse_mirna_label


@pytest.mark.parametrize(
    ("text", "hairpin", "arm", "star"),
    [
        ("hsa-miR-126#", "hsa-mir-126", "", True),
        ("hsa-miR-21-000397", "hsa-mir-21", "", False),
        ("hsa-miR-16-1#-002420", "hsa-mir-16-1", "", True),
        ("hsa-miR-21-4373090", "hsa-mir-21", "", False),
        ("002228_hsa-miR-126", "hsa-mir-126", "", False),
        ("hsa-miR-21-5p-477975_mir", "hsa-mir-21", "5p", False),
        ("hp_hsa-mir-155_x_st", "hsa-mir-155", "", False),
        ("hp_hsa-mir-16-1_s_st", "hsa-mir-16-1", "", False),
        ("hsa-miR-21-star_st", "hsa-mir-21", "", True),
        ("hsa-miR-923_v12.0", "hsa-mir-923", "", False),
        ("hsa-miR-21-5p|0.014", "hsa-mir-21", "5p", False),
        ("Hsa-Mir-21_5p", "hsa-mir-21", "5p", False),
        ("hsa-miR-548p", "hsa-mir-548p", "", False),
        ("hsa-miR-548x-3p", "hsa-mir-548x", "3p", False),
    ],
)
def test_platform_prefixes_and_suffixes_are_stripped(text, hairpin, arm, star):
    (parsed,) = parse_mirna_label(text)
    assert (parsed.hairpin, parsed.arm, parsed.star) == (hairpin, arm, star)


@pytest.mark.parametrize(
    ("suffix", "is_isomir"),
    [
        *((suffix, True) for suffix in (".C10T.g", ".tt", "_R+1", "_L-1R+2_1ss22GA", "|iso_5p:+1", "|0|+1")),
        *((suffix, False) for suffix in (".SNPC", ":9.1", "(2)", " (2)", "†", "\N{SUPERSCRIPT TWO}")),
    ],
)
def test_annotation_is_stripped_and_recorded(suffix, is_isomir):
    (parsed,) = parse_mirna_label(f"hsa-miR-21-3p{suffix}")
    assert parsed.mature_name == "hsa-mir-21-3p"
    assert parsed.annotation
    assert (parsed.annotation == ISOMIR_NOTE) == is_isomir


def test_gdc_region_parses_as_its_accession():
    assert parse_mirna("star,MIMAT0004494").accession == "MIMAT0004494"


def test_mature_name_joined_to_its_precursor_parses_as_two_names():
    assert [parsed.stem for parsed in parse_mirna_label("hsa-miR-21-5p_hsa-mir-21")] == ["hsa-mir-21"] * 2


@pytest.mark.parametrize(
    ("text", "expected"),
    [("hsa-mri-149-5p", "hsa-miR-149-5p"), ("imR-21", "hsa-miR-21"), ("mmu-lte-7a", "mmu-let-7a"), ("MRI1", None)],
)
def test_transposition_is_suggested_and_does_not_parse(text, expected):
    assert (parse_mirna_label(text), guess_mirna(text)) == ([], expected)


@pytest.mark.parametrize("text", ["Hsa-Mir-10-P1a_5p", "Hsa-Mir-548-P1_3p", "Hsa-Let-7-P2", "Hsa-Mir-136-v1_5p"])
def test_mirgenedb_gene_does_not_parse_as_a_mirbase_name(text):
    assert looks_like_mirna(text)
    assert (parse_mirna_label(text), guess_mirna(text)) == ([], None)


def test_mirgenedb_name_parses_only_without_a_gene_suffix(real):
    names = re.findall(r">(\S+)", (real / "mirgenedb" / "hsa.mature_star_ref.fas").read_text())
    assert all(map(looks_like_mirna, names))
    assert [name for name in names if bool(parse_mirna(name)) == bool(re.search(r"-[Pov]\d", name))] == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("miR-451-DICER1", "hsa-miR-451"),
        ("hsa-miR-151a-5p@", "hsa-miR-151a-5p"),
        ("<b>let-7a</b>", "hsa-let-7a"),
        ("miR-BART7", None),
    ],
)
def test_invalid_name_is_suggested_and_does_not_parse(text, expected):
    assert looks_like_mirna(text)
    assert (parse_mirna_label(text), guess_mirna(text)) == ([], expected)


@pytest.mark.parametrize(
    "text", ["miRNA", "U6", "platelet7", "normalised to miR-16", "miR-21 up", "both miR-21", "MIR21 miR-1", ""]
)
def test_other_text_does_not_look_like_a_mirna(text):
    assert not looks_like_mirna(text)


@pytest.mark.parametrize(
    ("shorthand", "previous", "name"),
    [("-18a", "miR-17", "miR-18a"), ("c", "hsa-miR-34b-5p", "hsa-miR-34c"), ("2.5", "miR-1", None), ("1", "U6", None)],
)
def test_shorthand_is_expanded_from_the_previous_name(shorthand, previous, name):
    assert expand_shorthand(shorthand, previous) == name
