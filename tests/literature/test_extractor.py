import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

from mirprior.literature.extraction.evidence_types import TypeClassifier, fit_classifier
from mirprior.literature.extraction.extractor import Extractor
from mirprior.literature.extraction.mirna_tagger import MirnaTagger
from mirprior.literature.pubmed.record import Record
from mirprior.sources.reference.mirbase import load_local_mirbase

EXTRACTOR = Extractor(None, None)


def extract_pairs(title, abstract="", publication_types=(), extractor=EXTRACTOR):
    return extractor.extract_pairs(Record(1, 2024, title, abstract, publication_types))


def extract_findings(*text, **options):
    pairs = extract_pairs(*text, **options)
    return {(pair.mirna.removeprefix("hsa-"), pair.disease) for pair in pairs if pair.level == "finding"}


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("miR-17, -18a and -20a", "mir-17 mir-18a mir-20a"),
        ("miR-29a/b/c and let-7a, b and c", "mir-29a mir-29b mir-29c let-7a let-7b let-7c"),
        ("miRNAs (let-7c, 21, 26a, 146a) rose", "let-7c mir-21 mir-26a mir-146a"),
        ("microRNA (miR)-21, MicroRNA155 and miRNA 16", "mir-21 mir-155 mir-16"),
        ("MALAT1/miR-221/222/PTEN, anti-miR-10b", "mir-221 mir-222 mir-10b"),
        ("the miR-17~92 cluster", "mir-17 mir-18a mir-19a mir-19b mir-20a mir-92a"),
        ("miR-16-1-3p, a tumour suppressor", "mir-16"),
        ("microRNAs-155 and 21 target miR-196a2", "mir-155 mir-21 mir-196a"),
        ("miR-34a, a suppressor", "mir-34a"),
        ("For miR-21, 30 patients and 2 controls", "mir-21"),
        ("miR-21, 24 h later", "mir-21"),
        ("miRNAs 24 h later, the miRNA 3' end, MIR17HG, platelet-7", ""),
        ("cel-miR-39, ebv-miR-BART1, HBV-miR-3, ath-miR156, bta-miR-21, miR-K12-11", ""),
    ],
)
def test_mirna_tagger_expands_names_and_lists(text, names):
    assert [span.name.removeprefix("hsa-") for span in MirnaTagger(None).find_spans([text])] == names.split()


@pytest.mark.parametrize(
    ("text", "diseases"),
    [
        ("non\u2011small cell lung cancer", {"Carcinoma, Non-Small-Cell Lung"}),
        ("cancer of the stomach", {"Stomach Neoplasms"}),
        ("Alzheimer\u2019s disease", {"Alzheimer Disease"}),
        ("breast, lung, and colon cancers", {"Breast Neoplasms", "Lung Neoplasms", "Colonic Neoplasms"}),
        ("diabetic rats", {"Diabetes Mellitus"}),
        ("HCC", {"Carcinoma, Hepatocellular"}),
        ("hair cortisol concentration (HCC), and HCC", set()),
        ("MI, OA, TB, COAD and ALL", set()),
        ("all the cold pancreatic and thymus arms", set()),
        ("leukemia inhibitory factor, B-cell lymphoma 2 and tumor necrosis factor", set()),
    ],
)
def test_disease_tagger_matches_vocabulary_names(text, diseases):
    assert {pair.disease for pair in extract_pairs(f"miR-21 in {text}")} == diseases


def test_abbreviation_resolves_to_its_definition():
    assert extract_findings("miR-21 in MI", "Myocardial infarction (MI) kills.") == {
        ("mir-21", "Myocardial Infarction")
    }
    assert extract_pairs("miR-21 in MI", "The mitotic index (MI) rose.") == []


def test_title_pairs_are_findings_and_other_pairs_are_mentions():
    text = ("miR-21 promotes glioma.", "miR-155 is known in asthma. Glioma grew.")
    assert extract_findings(*text) == {("mir-21", "Glioma")}
    assert len(extract_pairs(*text)) == 4


def test_result_sentences_select_findings_if_title_has_no_pair():
    abstract = (
        "Asthma is common. We measured miR-1, miR-21 and miR-155 in asthma. Levels were normalised to miR-16. "
        "miR-21 was significantly increased in patients. miR-155 was lower in their serum. miR-1 did not differ."
    )
    actual = {pair.mirna: (pair.level, pair.direction) for pair in extract_pairs("A profile of serum.", abstract)}
    assert actual == {"hsa-mir-21": ("finding", "up"), "hsa-mir-155": ("finding", "down"), "hsa-mir-1": ("mention", "")}


@pytest.mark.parametrize(
    ("title", "abstract", "publication_types"),
    [
        ("miR-21 in glioma.", "", ("Review",)),
        ("miR-21 in glioma.", "In this review, we sum up.", ()),
        ("Retraction: miR-21 promotes glioma.", "", ()),
        ("miR-21 is not associated with glioma.", "", ()),
        ("Lack of association between miR-21 and glioma.", "", ()),
        ("miR-21 promotes glioma in chickens.", "", ()),
        ("miR-21 in Cocker Spaniels with glioma.", "", ()),
        ("miR-21 and mastitis in heifers.", "", ()),
        ("A biosensor for miR-21, a marker of glioma.", "", ()),
        ("Measuring miR-21 for glioma.", "The limit of detection was 2 fM.", ()),
        ("miR-21 promotes glioma in mice.", "", ()),  # Without miRBase, it may be rodent-specific.
    ],
)
def test_ineligible_paper_yields_only_a_mention(title, abstract, publication_types):
    assert [pair.level for pair in extract_pairs(title, abstract, publication_types)] == ["mention"]


@pytest.mark.parametrize(
    "abstract",
    [
        "miR-21 was increased in tumours after transfection.",
        "Overexpression of miR-21 reduced growth in tumours.",
        "miR-21 targets PTEN, which was reduced in tumours.",
        "miR-21 was increased in tumours. miR-21 was reduced in plasma.",
        "miR-21 was higher in normal brain than in glioma.",
        "In healthy donors, miR-21 was lower than in patients.",
        "Compared with glioma, miR-21 was elevated in adjacent tissue.",
        "miR-21 was higher in early than in late glioma.",
        "miR-21 was lower in survivors of glioma.",
        "miR-21 was reduced in patients after surgery.",
        "Methylation of miR-9 and miR-21 was increased in glioma.",
        "miR-21 promoter methylation was increased in glioma.",
        "miR-21 was highly methylated in glioma.",
        "CASC2, a sponge of miR-21, was decreased in glioma.",
        "With miR-21, the level of PTEN was decreased in glioma.",
        "The drug slowed growth and reduced levels of miR-21 in glioma.",
        "Survival of patients with high miR-21 was lower in glioma.",
        "Genes repressed by miR-21 were lower in glioma.",
        "miR-21 was higher in people without glioma.",
        "miR-21 was higher in non-glioma tissue.",
        "miR-21 is increased in patients with asthma.",
        "We asked whether miR-21 is increased in glioma.",
    ],
)
def test_ambiguous_direction_is_empty(abstract):
    assert {pair.direction for pair in extract_pairs("miR-21 in glioma.", abstract)} == {""}


@pytest.mark.parametrize(
    "sentence",
    [
        "miR-21 was upregulated in glioma and lowered PTEN.",
        "miR-21 was higher in glioma than in normal brain.",
        "Compared with healthy donors, miR-21 was elevated in patients.",
        "Its target PTEN was lost, while miR-21 was highly expressed in glioma.",
    ],
)
def test_reported_sentence_is_the_source_of_the_direction(sentence):
    [pair] = extract_pairs("miR-21 in glioma.", f"{sentence} So miR-21 matters in glioma.")
    assert (pair.direction, pair.sentence) == ("up", sentence)


@pytest.mark.parametrize(
    "negation",
    [
        "No causal effect was found for miR-155.",
        "We failed to replicate the reported increase of miR-155.",
        "The increase of miR-155 could not be confirmed.",
        "miR-155 is not a reliable biomarker.",
        "miR-155 was undetectable.",
        "Neither miR-9 nor miR-155 was increased in asthma.",
        "There was no evidence that miR-155 was increased in asthma.",
        "miR-155 did not differ, but miR-21 was increased.",
    ],
)
def test_negative_result_is_not_a_finding(negation):
    abstract = f"miR-21 was associated with asthma. {negation}"
    assert extract_findings("Serum miRNAs in asthma.", abstract) == {("mir-21", "Asthma")}


@pytest.mark.parametrize(
    ("title", "diseases"),
    [
        ("miR-21 does not alter growth but enhances invasion in glioma.", {"Glioma"}),
        ("miR-21 is raised in asthma but not in psoriasis.", {"Asthma"}),
        ("miR-21 marks asthma in adults without obesity or psoriasis.", {"Asthma"}),
        ("miR-21 in asthma with and without obesity.", {"Asthma", "Obesity"}),
        ("miR-21 predicts stroke in patients with psoriasis.", {"Stroke"}),
        ("miR-21 in patients with psoriasis and asthma.", {"Psoriasis", "Asthma"}),
        ("miR-21 predicts cachexia in patients with glioma.", {"Cachexia", "Glioma"}),
        ("miR-21 drives glioma by targeting von Hippel-Lindau.", {"Glioma"}),
        ("miR-21 targets retinoblastoma to drive glioma.", {"Glioma"}),
        ("Adenomatous polyposis coli controls miR-21 in glioma.", {"Glioma"}),
        ("miR-21 lowers cystic fibrosis transmembrane conductance regulator in asthma.", {"Asthma"}),
        ("Targeting retinoblastoma with miR-21.", {"Retinoblastoma"}),
    ],
)
def test_title_roles_select_the_main_diseases(title, diseases):
    assert {disease for _, disease in extract_findings(title)} == diseases


def test_unnamed_null_result_applies_unless_a_positive_result_exists():
    abstract = "We measured miR-21 in glioma. There was no significant difference between the groups."
    assert not extract_findings("miR-21 in glioma.", abstract)
    assert extract_findings("miR-21 in glioma.", f"{abstract} miR-21 was correlated with survival.")
    assert extract_findings("miR-21 promotes glioma.", "miR-21 did not affect apoptosis.")


def test_mirna_is_paired_with_the_disease_of_its_sentence():
    abstract = "miR-21 was increased only in asthma. miR-155 was decreased in psoriasis but not in asthma."
    pairs = extract_pairs("Serum miRNAs in asthma and psoriasis.", abstract)
    assert {(pair.mirna, pair.disease, pair.direction) for pair in pairs if pair.level == "finding"} == {
        ("hsa-mir-21", "Asthma", "up"),
        ("hsa-mir-155", "Psoriasis", "down"),
    }


def test_assay_tested_on_patients_yields_a_finding():
    assert extract_findings("A biosensor for miR-21 in glioma.", "Levels were raised in 40 patients.")


@pytest.mark.parametrize(
    ("title", "is_retracted"),
    [("RETRACTED: A title.", True), ("Retracted Article: A title.", True), ("Retracted papers in biology.", False)],
)
def test_title_prefix_marks_a_retraction(title, is_retracted):
    assert Record(1, 2024, title, "").is_retracted == is_retracted


def test_direction_can_precede_the_name():
    assert extract_pairs("miR-21 in glioma.", "We saw low levels of miR-21 in tumours.")[0].direction == "down"


def test_screen_with_over_15_mirnas_yields_no_findings():
    def extract_screen(mirna_count):
        return extract_findings(
            "A screen in asthma.", f"We found {', '.join(f'miR-{100 + n}' for n in range(mirna_count))}."
        )

    assert len(extract_screen(15)) == 15
    assert extract_screen(16) == set()


def test_species_determines_the_eligible_mirnas(real):
    extractor = Extractor(load_local_mirbase(), None)
    [pair] = extract_pairs("mmu-miR-21a-5p, miR-155, miR-351 and miR-872 promote asthma in mice.", extractor=extractor)
    assert (pair.mirna, pair.level, pair.species) == ("hsa-mir-155", "finding", "mouse")
    assert extract_pairs("miR-1 and infection of rice.", extractor=extractor) == []
    assert extract_findings("Fish oil lowers miR-21 in asthma.", "We treated patients.", extractor=extractor)


def test_family_resolves_to_the_named_member():
    assert extract_findings("miR-29 in glioma.", "miR-29b was lost.") == {("mir-29b", "Glioma")}


def test_type_classifier_matches_scikit_learn_and_abstains_if_uncertain():
    sentences = ["raised in serum", "targets a gene", "a review of it"] * 10
    types = ["circulation", "target", "other"] * 10
    classifier = TypeClassifier(fit_classifier(pd.DataFrame({"sentence": sentences, "type": types})))
    vectorizer = TfidfVectorizer(analyzer=str.split, binary=True)
    reference = LogisticRegression(max_iter=300).fit(vectorizer.fit_transform(sentences), types)
    for text in ("serum serum targets it", "unheard"):
        expected = reference.predict_proba(vectorizer.transform([text]))[0]
        np.testing.assert_allclose(list(classifier.predict_probabilities(text).values()), expected, atol=1e-6)
    assert [classifier.predict_type(text) for text in ("in serum", "a review of it", "unheard")] == [
        "circulation",
        "",
        "",
    ]
    assert (
        extract_pairs("miR-21 is raised in serum in glioma", extractor=Extractor(None, classifier))[0].type
        == "circulation"
    )


_FRAGMENTS = ["miR-21", "let-7", "-5p", "a", "92", "/", "-", ",", " ", " and ", ". ", "(", ")", "|", "GC",
           "gastric cancer", " of the ", "non-", "was not", "\u2011", "\u0130", "mmu-"]  # fmt: skip
_TEXT = st.lists(st.sampled_from(_FRAGMENTS), max_size=40).map("".join)


@given(_TEXT, _TEXT)
def test_any_text_yields_unique_pairs_with_verbatim_sentences(title, abstract):
    pairs = extract_pairs(f"{title} miR-1 in asthma", abstract)
    assert len({(pair.mirna, pair.disease_id) for pair in pairs}) == len(pairs) > 0
    assert all(pair.sentence.startswith(title) or pair.sentence in abstract for pair in pairs)
