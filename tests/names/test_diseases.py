import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mirprior
from mirprior.base.errors import FileAccessError, FormatError
from mirprior.names.diseases import build_disease, find_related_concepts, resolve_disease, suggest_diseases
from mirprior.names.mesh_file import get_vocabulary
from mirprior.names.vocabulary import is_mesh, load_bundled_vocabulary

NAMES = {
    "D008175": [
        "lung cancer",
        "Lung Neoplasms",
        "lung tumour",
        "D008175",
        "MESH:D008175",
        "Carcinoma, Lung",
        "DOID:1324",
    ],
    "D013274": ["gastric cancer", "Gastric Neoplasms", "gastric cancer (stomach cancer)"],
    "D006528": ["hepatocellular carcinoma", "HCC", "DOID:684", "hepatocellular carcinoma (HCC)", "liver carcinoma"],
    "D002289": ["NSCLC", "Carcinoma, Lung, Non-Small-Cell", "non small cell lung cancer"],
    "D055752": ["SCLC", "small cell lung cancer"],
    "D000544": ["Alzheimer's disease", "alzheimers disease", "Alzheimer\u2019s Disease", "MIM104300", "AD (Alzheimer)"],
    "D003924": ["type 2 diabetes", "type II diabetes", "T2DM"],
    "D003922": ["type 1 diabetes"],
    "D004938": ["oesophageal cancer"],
    "D015179": ["Colorectal Carcinoma", "colorectal cancer", "colorectal adenocarcinoma"],
    "D010190": ["pancreas cancer", "MESH:C562463"],
    "D001943": ["Breast invasive carcinoma", "OMIM:114480", "MIM114480", "mim 114480", "EFO_0000305", "UMLS:C0006142"],
    "D003550": ["ORPHA:586", "Orphanet:586", "http://purl.obolibrary.org/obo/DOID_1485"],
    "D006333": ["CHF", "congestive heart failure"],
    "D003865": ["MDD"],
    "D000070642": ["TBI"],
    "D010003": ["OA"],
    "D054058": ["ACS"],
    "D065626": ["NASH", "MASH", "nonalcoholic steatohepatitis", "MASLD"],
    "D016640": ["GDM"],
    "D014376": ["TB"],
    "D009203": ["MI"],
    "D007251": ["flu"],
    "D000086382": ["covid"],
    "D003424": ["Crohn's"],
    "D054144": ["HFpEF"],
    "D001289": ["ADHD"],
    "D000083242": ["acute ischemic stroke"],
    "D000077273": ["papillary thyroid cancer", "PTC"],
    "D000077277": ["esophageal squamous cancer"],
}
TCGA_STUDIES = {
    "ACC": "Adrenocortical carcinoma",
    "BLCA": "Bladder Urothelial Carcinoma",
    "BRCA": "Breast invasive carcinoma",
    "CESC": "Cervical squamous cell carcinoma and endocervical adenocarcinoma",
    "CHOL": "Cholangiocarcinoma",
    "COAD": "Colon adenocarcinoma",
    "DLBC": "Lymphoid Neoplasm Diffuse Large B-cell Lymphoma",
    "ESCA": "Esophageal carcinoma",
    "GBM": "Glioblastoma multiforme",
    "HNSC": "Head and Neck squamous cell carcinoma",
    "KICH": "Kidney Chromophobe",
    "KIRC": "Kidney renal clear cell carcinoma",
    "KIRP": "Kidney renal papillary cell carcinoma",
    "LAML": "Acute Myeloid Leukemia",
    "LGG": "Brain Lower Grade Glioma",
    "LIHC": "Liver hepatocellular carcinoma",
    "LUAD": "Lung adenocarcinoma",
    "LUSC": "Lung squamous cell carcinoma",
    "MESO": "Mesothelioma",
    "OV": "Ovarian serous cystadenocarcinoma",
    "PAAD": "Pancreatic adenocarcinoma",
    "PCPG": "Pheochromocytoma and Paraganglioma",
    "PRAD": "Prostate adenocarcinoma",
    "READ": "Rectum adenocarcinoma",
    "SARC": "Sarcoma",
    "SKCM": "Skin Cutaneous Melanoma",
    "STAD": "Stomach adenocarcinoma",
    "TGCT": "Testicular Germ Cell Tumors",
    "THCA": "Thyroid carcinoma",
    "THYM": "Thymoma",
    "UCEC": "Uterine Corpus Endometrial Carcinoma",
    "UCS": "Uterine Carcinosarcoma",
    "UVM": "Uveal Melanoma",
}


@pytest.mark.parametrize(("text", "expected"), [(text, key) for key, texts in NAMES.items() for text in texts])
def test_synonym_resolves_to_its_concept(text, expected):
    assert resolve_disease(text)[::2] == ("resolved", expected)


@pytest.mark.parametrize("text", ["GC", "MM", "PD", "AD"])
def test_short_abbreviation_is_ambiguous(text):
    match = resolve_disease(text)
    assert (match.status, match.id) == ("ambiguous", "")
    assert len(match.choices) > 1


def test_domain_specific_meaning_is_the_first_choice():
    assert resolve_disease("DCM").choices[0] == "Cardiomyopathy, Dilated"
    assert resolve_disease("GC").choices[0] == "Stomach Neoplasms"


def test_short_abbreviation_with_one_concept_is_suggested_and_does_not_resolve():
    assert resolve_disease("ADC").status == "unknown"
    assert suggest_diseases("ADC") == ["AIDS Dementia Complex"]


@pytest.mark.parametrize("text", ["lung", "thyroid", "OMIM:9", "D999999", "114480", "", "()"])
def test_text_that_is_not_a_disease_is_unknown(text):
    assert resolve_disease(text).status == "unknown"


@pytest.mark.parametrize(("code", "study"), TCGA_STUDIES.items())
def test_tcga_code_resolves_to_the_concept_of_its_study(code, study):
    concepts = {resolve_disease(text).id for text in (code, f"TCGA-{code}", study, f"{study} ({code})")}
    assert len(concepts) == 1
    assert "" not in concepts


@pytest.mark.parametrize(
    ("labels", "diseases"),
    [
        (["COAD", "BRCA", "LIHC"], ("Breast Neoplasms", "Carcinoma, Hepatocellular", "Colonic Neoplasms")),
        (["MIM114480", "MIM104300"], ("Alzheimer Disease", "Breast Neoplasms")),
        (["KIRC", "ccRCC"], ("clear cell renal carcinoma",)),
    ],
)
def test_load_resolves_disease_codes(labels, diseases):
    assert mirprior.load(pd.DataFrame({"mirna": "hsa-miR-21", "disease": labels})).diseases == diseases


def test_restrictive_parenthetical_is_not_ignored():
    assert resolve_disease("diabetes (type 2)").id == "D003924"
    assert resolve_disease("lung cancer (in smokers)").status == "unknown"


def test_every_heading_resolves_to_its_concept():
    headings = load_bundled_vocabulary().headings
    assert sum(map(is_mesh, headings)) > 5000
    assert [name for concept, name in headings.items() if resolve_disease(name).id != concept] == []


def test_non_mesh_concepts_are_in_no_cycle():
    vocabulary = load_bundled_vocabulary()
    for concept in vocabulary.parents:
        if not is_mesh(concept):
            assert not any(concept in vocabulary.compute_lineage(parent) for parent in vocabulary.get_parents(concept))


@pytest.mark.parametrize(
    ("name", "broader"),
    [
        ("oral squamous cell carcinoma", "mouth cancer"),
        ("tongue squamous cell carcinoma", "OSCC"),
        ("lung squamous carcinoma", "NSCLC"),
        ("lung adenocarcinoma", "NSCLC"),
        ("acute myocardial infarction", "myocardial infarction"),
        ("anaplastic thyroid carcinoma", "thyroid cancer"),
        ("cardiac fibrosis", "heart disease"),
        ("late-stage cervical squamous cell carcinoma", "cervical squamous cell carcinoma"),
    ],
)
def test_lineage_includes_the_broader_disease(name, broader):
    assert build_disease(name).lineage[resolve_disease(broader).id] > 0


@pytest.mark.parametrize(
    ("name", "other"),
    [
        ("allergic asthma", "atopic dermatitis"),
        ("pituitary carcinoma", "bone cancer"),
        ("colon adenoma", "carcinoma"),
        ("malignant peripheral nerve sheath tumor", "glioma"),
        ("oral squamous cell carcinoma", "digestive system cancer"),
        ("childhood acute lymphoblastic leukemia", "lymphoma"),
        ("medullary thyroid carcinoma", "follicular thyroid carcinoma"),
        ("liver injury", "drug-induced liver injury"),
        ("non-squamous non-small cell lung cancer", "lung squamous cell carcinoma"),
        ("asthma-like illness", "asthma"),
    ],
)
def test_lineage_excludes_a_disease_that_is_not_a_supertype(name, other):
    other_id = resolve_disease(other).id
    assert other_id
    assert other_id not in build_disease(name, fallback_parent="Inflammation").lineage


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("uterine carcinoma", "Uterine Neoplasms"),
        ("gallbladder adenocarcinoma", "Gallbladder Neoplasms"),
        ("pulmonary arterial hypertension", "Hypertension, Pulmonary"),
        ("ovarian endometriosis", "Endometriosis"),
    ],
)
def test_most_probable_related_concept_is_first(name, expected):
    disease = build_disease(name)
    related = find_related_concepts(disease)
    assert get_vocabulary().headings[related[0]] == expected
    assert disease.key not in related


def test_every_name_and_label_of_the_default_data_resolves_to_its_column(real):
    data = mirprior.load("current")
    key_by_name = {disease.name: disease.key for disease in data.disease_records}
    labels = data.evidence[["disease", "disease_label"]].drop_duplicates().to_numpy()
    for name, label in labels:
        assert resolve_disease(name).id == resolve_disease(label).id
        assert build_disease(label).key == key_by_name[name]
    # These two would match most abstracts, so they are not in the vocabulary.
    assert [name for name in key_by_name if not resolve_disease(name).id] == ["Chronic Inflammation", "Wound Healing"]


@pytest.mark.parametrize(
    ("label", "parent"),
    [
        ("Acute Heart Failure", "D006333"),
        ("Adenocarcinoma, Esophageal", "D004938"),
        ("Pediatric Glioma", "D005910"),
    ],
)
def test_subtype_keeps_its_label_and_gets_a_parent(label, parent):
    disease = build_disease(label)
    assert (disease.name, disease.mesh_id, disease.lineage[parent]) == (label, None, 1)


def test_fallback_parent_is_linked_and_not_merged():
    disease = build_disease("Quux", fallback_parent="Asthma")
    assert (disease.mesh_id, disease.lineage["D001249"]) == (None, 1)


@given(st.permutations(["Carcinoma", "Lung", "Non-Small-Cell"]), st.sampled_from([" ", ", ", "_", "\u00a0"]))
def test_resolution_is_invariant_to_word_order_and_punctuation(parts, separator):
    assert resolve_disease(separator.join(parts).upper()).id == "D002289"


TREE_FILE = "Body Regions;A01\nAsthma;C08\nLung Neoplasms;C08.1\nZed Pox;C08.1.2\n"
DESCRIPTOR_XML = """<DescriptorRecordSet>{}</DescriptorRecordSet>""".format(
    "".join(
        f"<DescriptorRecord><DescriptorUI>{identifier}</DescriptorUI><DescriptorName><String>{name}</String></DescriptorName>"
        f"<TreeNumberList><TreeNumber>{tree}</TreeNumber></TreeNumberList></DescriptorRecord>"
        for identifier, name, tree in [
            ("D001249", "Asthma", "C08"),
            ("D008175", "Lung Neoplasms", "C08.1"),
            ("D999999", "Zed Pox", "C08.1.2"),
        ]
    )
)


@pytest.mark.parametrize("content", [TREE_FILE, DESCRIPTOR_XML])
def test_custom_mesh_file_overrides_the_hierarchy(tmp_path, monkeypatch, content):
    (tmp_path / "mesh").write_text(content)
    monkeypatch.setenv("MIRPRIOR_MESH", str(tmp_path / "mesh"))
    assert build_disease("lung cancer").lineage == {"D008175": 0, "D001249": 1}
    assert build_disease("zed pox").lineage["D001249"] == 2


def test_mesh_file_with_no_diseases_raises_format_error(tmp_path, monkeypatch):
    (tmp_path / "mesh").write_text("<html></html>")
    monkeypatch.setenv("MIRPRIOR_MESH", str(tmp_path / "mesh"))
    with pytest.raises(FormatError, match="no MeSH diseases"):
        get_vocabulary()


@pytest.mark.parametrize(
    ("name", "content", "error_type"),
    [
        ("missing", None, FileAccessError),
        ("mesh.xml", b"<unclosed", FormatError),
        ("not_compressed.gz", b"<unclosed", FormatError),
        ("invalid_block.gz", b"\x1f\x8b\x08" + bytes(7) + b"\xff" * 20, FormatError),
    ],
)
def test_unreadable_mesh_file_raises_the_specific_error(tmp_path, monkeypatch, name, content, error_type):
    if content:
        (tmp_path / name).write_bytes(content)
    monkeypatch.setenv("MIRPRIOR_MESH", str(tmp_path / name))
    with pytest.raises(error_type, match="Check MIRPRIOR_MESH"):
        get_vocabulary()
