"""The sequence to order is that of the accession that a label denotes.

The expected values come from miRBase's files, read here with none of the library's code.
"""

import gzip
import random
import re
from collections import defaultdict
from functools import cache
from typing import NamedTuple

import pandas as pd
import pytest

import mirprior
from mirprior.biology.lookup import Biology
from mirprior.queries.inputs.identity import LabelResolver
from mirprior.queries.inputs.reagents import select_reagent

SPECIES = {"hsa": "human", "mmu": "mouse", "rno": "rat"}
STYLES = {
    "plain": "{name}",
    "hairpin first": "{hairpin}_{name}",
    "hairpin and colon": "{hairpin}:{name}",
    "hairpin and bar": "{hairpin}|{name}",
    "hairpin last": "{name}_{hairpin}",
    "TaqMan": "000105_{name}",
    "TaqMan suffix": "{name}-002228",
    "Affymetrix": "{name}_st",
    "isomiR": "{name}.C10T.g",
    "allele": "{name}.SNPC",
    "Illumina": "{name}:9.1",
    "replicate": "{name}(2)",
    "footnote": "{name}†",
    "repeated": "{name}${name}",
    "several species": "dre-miR-31/{prefixed}/gga-miR-31",
    "FASTA": ">{name} {accession} a description",
    "hairpin and accession": "{hairpin}|{accession}",
    "accession": "{accession}",
}


class Entry(NamedTuple):
    name: str
    hairpin: str
    sequence: str


@cache
def read_mirbase(directory, species):
    """Return each current mature miRNA by accession, and the current accessions that each name or alias can denote."""
    entries = {}
    for record in gzip.decompress((directory / "miRNA.dat.gz").read_bytes()).decode("latin-1").split("\n//\n"):
        if record.startswith(f"ID   {species}-"):
            bases = "".join(re.findall(r"[acgun]{1,10}", record.split("other;")[-1])).upper()
            for start, end, accession, name in re.findall(r'(\d+)\.\.(\d+)\s+FT.*"(\w+)"\s+FT.*"(.+)"', record):
                entries[accession] = Entry(name, record.split()[1], bases[int(start) - 1 : int(end)])
    accessions = defaultdict(set)
    for accession, names in re.findall(r"(MIMAT\d+)\t(.*)", (directory / "aliases.txt").read_text()):
        for name in names.split(";"):
            if name.startswith(species) and accession in entries:
                accessions[name].add(accession)
    return entries, accessions | {entry.name: {accession} for accession, entry in entries.items()}


@pytest.fixture
def resolver(real):
    return LabelResolver()


def get_sequences(identities, biology):
    """Return the sequence that would be ordered for each miRNA of the label, or None if the label is a family."""
    if identities[0].match.status == "ambiguous":
        return None
    matures = [
        select_reagent(identity, biology).mature if identity.match.name else identity.mature for identity in identities
    ]
    return {mature and mature.sequence for mature in matures}


@pytest.mark.parametrize("has_prefix", [True, False], ids=["prefix", "no prefix"])
@pytest.mark.parametrize("species", SPECIES)
def test_every_name_and_alias_in_every_style_gives_its_sequence(real, resolver, species, has_prefix):
    entries, accessions = read_mirbase(real / "mirbase-22", species)
    assert len(entries) == {"hsa": 2656, "mmu": 1978, "rno": 764}[species]
    biology, failures, families = Biology(), [], set()
    for prefixed, denoted in accessions.items():
        accession = min(denoted)
        name, hairpin = (text if has_prefix else text[4:] for text in (prefixed, entries[accession].hairpin))
        for style, template in STYLES.items():
            label = template.format(name=name, hairpin=hairpin, prefixed=prefixed, accession=accession)
            sequences = get_sequences(resolver.resolve(label, species), biology)
            if sequences is None:
                families.add(prefixed)
            elif not sequences <= {entries[other].sequence for other in denoted}:
                failures.append((style, label))
    assert not failures, failures
    # A former name with no letter or arm, such as miR-146, is now a family's. Nothing is ordered for it.
    assert all(re.fullmatch(r"hsa-miR-\d+", name) for name in families)
    assert len(families) < 25


@pytest.mark.parametrize("species", SPECIES)
def test_named_arm_is_never_replaced(real, resolver, species):
    entries, _ = read_mirbase(real / "mirbase-22", species)
    missing_count = 0
    for hairpin in {entry.hairpin for entry in entries.values()}:
        for arm in ("5p", "3p"):
            for identity in resolver.resolve(f"{hairpin.replace('mir', 'miR')}-{arm}", species):
                assert identity.match.arm in (arm, ""), hairpin
                assert all(mature.arm == arm for mature in identity.mature_match.candidates), hairpin
                missing_count += not identity.mature_match.candidates
    assert missing_count > 100


@pytest.mark.parametrize("species", SPECIES)
def test_every_query_returns_the_same_accession(real, findings, species):
    entries, accessions = read_mirbase(real / "mirbase-22", species)
    prediction, generator = mirprior.fit(findings, "popularity"), random.Random(0)
    names = generator.sample(sorted(name for name, denoted in accessions.items() if len(denoted) == 1), 200)
    expected = {}
    for name in names:
        (accession,) = accessions[name]
        template = generator.choice(list(STYLES.values()))
        fields = {"name": name, "hairpin": entries[accession].hairpin, "prefixed": name, "accession": accession}
        expected[template.format(**fields)] = accession
    table = pd.DataFrame({"mirna": list(expected), "log2FC": 3, "padj": 0.001, "baseMean": 100})

    shortlist = prediction.shortlist(table, "heart failure", top=None, include_known=True)
    assert len(shortlist) > 60
    assert shortlist["sequence"].is_unique
    assert set(shortlist["species"]) == {SPECIES[species]}
    triage = prediction.triage(table, "heart failure").set_index("mirna")
    for row in shortlist.itertuples():
        entry = entries[expected[row.input]]
        assert (row.mature_accession, row.mature, row.sequence) == (expected[row.input], entry.name, entry.sequence)
        assert row.mature_accession in triage["mature_accession"][row.input]
    for row in shortlist[:5].itertuples():
        assert prediction.explain(row.mature, "heart failure")["mature_accession"][0] == row.mature_accession


@pytest.mark.parametrize(
    ("label", "expected"),
    [
        ("hsa-miR-107-5p", [None]),
        ("hsa-miR-1-2-5p", [None]),
        ("hsa-miR-1-2-3p", ["hsa-miR-1-3p"]),
        ("hsa-miR-147a-3p", ["hsa-miR-147a"]),
        ("hsa-miR-503*", ["hsa-miR-503-3p"]),
        ("miR-107*", [None]),
        ("hsa-let-7c*", [None]),
        ("miR-34b/c-5p", ["hsa-miR-34b-5p", "hsa-miR-34c-5p"]),
        ("hsa-miR-151b/151a-5p", ["hsa-miR-151b", "hsa-miR-151a-5p"]),
        ("miR-17(3p)", ["hsa-miR-17-3p"]),
        ("miR-21\N{SUPERSCRIPT ONE}", ["hsa-miR-21-5p"]),
        ("miR-34a\N{MODIFIER LETTER SMALL B}", ["hsa-miR-34a-5p"]),
        ("hsa-miR-21-3p MIMAT0000076", ["hsa-miR-21-3p"]),
        ("Hsa-Mir-15-P2a_3p*", ["hsa-miR-16-1-3p"]),
        ("Hsa-Mir-15-P2b_3p*", ["hsa-miR-16-2-3p"]),
        ("Hsa-Mir-1-P1_3p/P2_3p", ["hsa-miR-1-3p"]),
        ("miR-140", ["hsa-miR-140-5p"]),
        ("hsa-mir-140", ["hsa-miR-140-3p"]),
        ("hsa-miR-378", ["hsa-miR-378a-3p"]),
    ],
)
def test_labels_that_are_not_mirbase_22_names_select_the_expected_mature(resolver, label, expected):
    identities = resolver.resolve(label)
    matures = [select_reagent(identity, Biology()).mature for identity in identities]
    assert [mature and mature.name for mature in matures] == expected


def test_word_before_a_name_is_not_a_species_prefix(real):
    notes = mirprior.resolve_mirnas(["mean_mir155", "avg_miR-155", "dre-miR-155"])["note"].tolist()
    assert notes == [*["not a miRNA name; did you mean hsa-miR-155?"] * 2, "not human (dre)"]
