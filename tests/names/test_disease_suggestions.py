import pytest
from hypothesis import given
from hypothesis import strategies as st

from mirprior.names.disease_suggestions import INFORMAL_NAMES_PATH
from mirprior.names.diseases import resolve_disease, suggest_diseases

SITES = ["breast", "lung", "colon", "gastric", "liver", "ovarian", "prostate", "bladder", "thyroid", "pancreatic"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("brest cancer", "Breast Neoplasms"),
        ("lung cancr", "Lung Neoplasms"),
        ("colon canser", "Colonic Neoplasms"),
        ("lung tumer", "Lung Neoplasms"),
        ("live cancer", "Liver Neoplasms"),
        ("panc cancer", "Pancreatic Neoplasms"),
        ("colon adeno", "Colonic Neoplasms"),
        ("hep E", "Hepatitis E"),
        ("astma", "Asthma"),
        ("lungcancer", "Lung Neoplasms"),
        ("osteo arthritis", "Osteoarthritis"),
        ("hypertention", "Hypertension"),
        ("hepatocellular", "Carcinoma, Hepatocellular"),
        ("metastatic colorectal cancer", "Colorectal Neoplasms"),
        ("metastatic brest cancer", "Breast Neoplasms"),
        ("HER2-positive breast cancer", "Breast Neoplasms"),
        ("sepsis-induced AKI", "Acute Kidney Injury"),
        ("breast cancer brain metastasis", "Breast Neoplasms"),
        ("type 2 diabetes with nephropathy", "Diabetes Mellitus, Type 2"),
        ("athsma", "Asthma"),
        ("chrons disease", "Crohn Disease"),
        ("emfisema", "Emphysema"),
        ("hepatocelular", "Carcinoma, Hepatocellular"),
        ("prostrate", "Prostatic Neoplasms"),
        ("throat cancer", "Laryngeal Neoplasms"),
        ("overactive thyriod", "Hyperthyroidism"),
        ("MND", "Motor Neuron Disease"),
        ("pSS", "Sjogren's Syndrome"),
        ("mCRC", "Colorectal Neoplasms"),
    ],
)
def test_approximate_match_is_suggested_first_and_does_not_resolve(text, expected):
    assert resolve_disease(text).status == "unknown"
    assert suggest_diseases(text)[0] == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [("lung adeno", "Adenocarcinoma of Lung"), ("cancer of the womb", "Uterine Neoplasms"), ("hep B", "Hepatitis B")],
)
def test_colloquial_and_clinical_names_resolve(text, expected):
    assert resolve_disease(text).name == expected


@pytest.mark.parametrize("site", SITES)
@pytest.mark.parametrize("typo", ["cancr", "canser", "cacner", "cancerr", "ancer"])
def test_typo_in_cancer_preserves_the_site(site, typo):
    assert suggest_diseases(f"{site} {typo}")[0] == resolve_disease(f"{site} cancer").name


@pytest.mark.parametrize(
    ("text", "opposite"),
    [
        ("nonalcoholic steatohepatits", "Fatty Liver, Alcoholic"),
        ("nonalcoholic cirrhosis of liver", "Liver Cirrhosis, Alcoholic"),
        ("hypertention", "Hypotension"),
        ("type 2 diabets", "Diabetes Mellitus, Type 1"),
    ],
)
def test_antonym_is_not_suggested(text, opposite):
    suggestions = suggest_diseases(text, limit=20)
    assert suggestions
    assert opposite not in suggestions


@pytest.mark.parametrize("text", ["RASX", "NSCLX", "HCX", "QQ"])
def test_unknown_abbreviation_has_no_suggestions(text):
    assert suggest_diseases(text) == []


@pytest.mark.parametrize("heading", ["Mastitis", "Breast Neoplasms"])
def test_disease_with_evidence_is_suggested_first(heading):
    concept = resolve_disease(heading).id
    assert suggest_diseases("breast", limit=1, count_evidence=lambda other: int(other == concept)) == [heading]


@pytest.mark.parametrize(("cancer_count", "expected"), [(90, "Lung Neoplasms"), (30, "Lung Diseases")])
def test_descendant_with_most_of_the_evidence_precedes_its_ancestor(cancer_count, expected):
    counts = {resolve_disease("Lung Diseases").id: 100, resolve_disease("Lung Neoplasms").id: cancer_count}
    assert suggest_diseases("lung", count_evidence=lambda concept: counts.get(concept, 0))[0] == expected


def test_informal_names_suggest_their_headings_and_do_not_resolve():
    rows = [line.split("\t") for line in INFORMAL_NAMES_PATH.read_text("utf-8").splitlines() if line[0] != "#"]
    for names, headings in rows:
        for name in names.split("; "):
            assert resolve_disease(name).status == "unknown"
            assert suggest_diseases(name) == headings.split("; ")


@given(st.lists(st.sampled_from([*SITES, "cancr", "with", "induced", "non", "(", "2", "AKI"]) | st.text(max_size=6)))
def test_suggestions_for_arbitrary_text_are_unique_and_resolve(parts):
    suggestions = suggest_diseases(" ".join(parts), limit=3)
    assert len(suggestions) == len(set(suggestions)) <= 3
    assert all(resolve_disease(name).name == name for name in suggestions)
