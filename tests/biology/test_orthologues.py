import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mirprior.biology.genes import translate_mirgenedb_label
from mirprior.biology.orthologues import Orthologues
from mirprior.biology.sequences import MIN_OVERLAP, SequenceIndex, compare_sequences
from mirprior.names.mirbase import get_pooled_name
from mirprior.queries.inputs.identity import Identity, LabelResolver
from mirprior.sources.reference import mirbase, mirgenedb


def resolve_label(label) -> list[Identity]:
    return LabelResolver().resolve(label)


def get_human_names(label):
    return [identity.match.name for identity in resolve_label(label) if identity.match.name]


@pytest.mark.parametrize(
    ("label", "human", "arm", "is_identical", "mature"),
    [
        ("mmu-miR-21a-5p", "hsa-mir-21", "5p", True, "mmu-miR-21a-5p"),
        ("mmu-miR-21", "hsa-mir-21", "", True, "mmu-miR-21a-5p"),
        ("mmu-miR-21*", "hsa-mir-21", "3p", False, "mmu-miR-21a-3p"),
        ("MIMAT0000530", "hsa-mir-21", "5p", True, "mmu-miR-21a-5p"),
        ("mmu.miR.145a.5p", "hsa-mir-145", "5p", True, "mmu-miR-145a-5p"),
        ("mmu-miR-322-5p", "hsa-mir-424", "5p", False, "mmu-miR-322-5p"),
        ("rno-miR-322-5p", "hsa-mir-424", "5p", False, "rno-miR-322-5p"),
        ("mmu-let-7c-5p", "hsa-let-7c", "5p", True, "mmu-let-7c-5p"),
        ("mmu-mir-16-1", "hsa-mir-16", "", True, "mmu-miR-16-5p"),
    ],
)
def test_rodent_label_resolves_to_its_human_orthologue(real, label, human, arm, is_identical, mature):
    (identity,) = resolve_label(label)
    first = identity.mature_match.candidates[0]
    assert (identity.match.name, identity.match.arm, first.name, identity.species) == (human, arm, mature, mature[:3])
    assert (identity.counterpart.sequence == first.sequence) == is_identical


@pytest.mark.parametrize(
    ("label", "counterpart", "similarity"),
    [
        ("mmu-miR-24-1-5p", "hsa-miR-24-1-5p", "annotated with a one-base offset"),
        ("mmu-miR-24-2-5p", "hsa-miR-24-2-5p", "annotated with a one-base offset"),
        ("mmu-miR-224-5p", "hsa-miR-224-5p", "annotated with a one-base offset"),
        ("mmu-miR-329-3p", "hsa-miR-329-3p", "same seed, different sequence"),
        ("mmu-miR-337-3p", "hsa-miR-337-3p", "different seed"),
    ],
)
def test_rodent_mature_has_one_human_counterpart(real, label, counterpart, similarity):
    (identity,) = resolve_label(label)
    assert identity.counterpart.name == counterpart
    assert compare_sequences(identity.mature.sequence, identity.counterpart.sequence) == similarity
    assert Orthologues().find_rodent_mature("mmu", identity.match.name, identity.counterpart).name == label


@pytest.mark.parametrize("label", ["mmu-miR-709", "mmu-miR-298-5p", "mmu-miR-466i-5p"])
def test_shared_name_or_repeat_is_not_mapped(real, label):
    assert get_human_names(label) == []


@pytest.mark.parametrize("label", ["hsa-miR-21-5p", "MIMAT0000076", "dre-miR-21", "mmu-miR-99999", "banana", ""])
def test_other_labels_are_not_rodent(real, label):
    assert [identity.species for identity in resolve_label(label)] == ["hsa"]


def test_mirgenedb_orthologues_are_mapped_and_rodent_only_genes_are_not(real):
    """The reference assigns a mature miRNA to a gene if it contains nucleotides 3 to 18 of the gene's mature arm."""
    database = mirgenedb.SOURCE.read()
    matures = {
        mature for hairpin in mirbase.read_hairpins(real / "mirbase-22", "mmu") for mature in hairpin.mature_mirnas
    }
    major = [entry for entry in database.mouse if not entry.is_minor]
    human_genes = {entry.gene for entry in database.human}
    mapped, rodent_only = [], []
    for mature in matures:
        genes = {entry.gene for entry in major if entry.sequence[2:18] in mature.sequence}
        expected = {
            get_pooled_name(database.hairpin_by_gene[gene]) for gene in genes if gene in database.hairpin_by_gene
        }
        actual = get_human_names(mature.name)
        if expected:
            mapped.append(any(re.fullmatch(rf"{name}a?", mirna) for name in expected for mirna in actual))
        elif genes and not any(re.fullmatch(rf"{gene}[a-z]?", human) for gene in genes for human in human_genes):
            rodent_only.append(bool(actual))
    print(f"{sum(mapped)} of {len(mapped)} mapped; {sum(rodent_only)} of {len(rodent_only)} rodent-only mapped")
    assert len(mapped) > 300
    assert sum(mapped) / len(mapped) >= 0.95
    assert len(rodent_only) > 50
    assert not any(rodent_only)


def test_human_mature_maps_to_its_mouse_orthologue(real):
    def find_mouse_mature(label):
        (identity,) = resolve_label(label)
        mature = Orthologues().find_rodent_mature("mmu", identity.match.name, identity.mature)
        return mature and mature.name

    assert find_mouse_mature("hsa-miR-424-5p") == "mmu-miR-322-5p"
    assert find_mouse_mature("hsa-miR-1-3p") == "mmu-miR-1a-3p"
    assert find_mouse_mature("hsa-miR-16-2-3p") == "mmu-miR-16-2-3p"
    assert find_mouse_mature("hsa-miR-941") is None


def test_mirgenedb_labels_translate_to_mirbase_names(real):
    assert translate_mirgenedb_label("Hsa-Mir-10-P1a_5p") == "hsa-mir-10a-5p"
    assert translate_mirgenedb_label("Hsa-Mir-8-P2a_3p*") == "hsa-mir-200b-3p"
    assert translate_mirgenedb_label("Hsa-Let-7-P1b") == "hsa-let-7e"
    assert translate_mirgenedb_label("hsa-miR-10a-5p") is None


def test_nothing_is_mapped_without_the_sources():
    assert get_human_names("mmu-miR-21a-5p") == []
    assert translate_mirgenedb_label("Hsa-Mir-10-P1a_5p") is None


sequences = st.text("ACGU", min_size=20, max_size=24)


@given(sequences, st.lists(sequences, max_size=5), st.integers(0, 3), st.integers(0, 15))
def test_sequence_index_matches_exhaustive_search(sequence, others, trim_length, mutation_index):
    query = sequence[trim_length:]
    query = query[:mutation_index] + "A" + query[mutation_index + 1 :]
    entries = list(enumerate([sequence, *others]))

    def is_match(other):
        for shift in range(-8, 9):
            pairs = list(zip(query[max(-shift, 0) :], other[max(shift, 0) :], strict=False))
            if len(pairs) >= MIN_OVERLAP and sum(left != right for left, right in pairs) <= 1:
                return True
        return False

    actual = {index for _, index in SequenceIndex(entries).find_matches(query, 1)}
    assert actual == {index for index, other in entries if is_match(other)}
    assert 0 in actual
