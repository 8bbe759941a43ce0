import pandas as pd
import pytest

from mirprior.names.diseases import build_disease, resolve_disease
from mirprior.sources.associations import mirexplorer
from mirprior.sources.associations.mirexplorer import KEPT, NO_DISEASE, PMID_TYPO, REPAIRED, UNRESOLVABLE

# The papers that HMDD 4.0 added to 3.2. Those before and after come from miRCancer.
HMDD_4_PMIDS = (30_000_000, 36_948_853)


@pytest.fixture
def directory(tmp_path):
    rows = [
        ("hsa-miR-1", "DOID:2841", "asthma", "101,102,1234567890"),
        ("hsa-miR-2", "DOID:3070", "high grade glioma", "103"),
        ("hsa-miR-2", "DOID:0060108", "brain glioma", "103"),
        ("hsa-miR-3", "DOID:2089", "", "104"),
        ("hsa-miR-4", "DOID:684", "a name that nobody knows", "105"),
        ("hsa-miR-5", "DOID:0060844", "Norrie disease", "106"),
        ("hsa-miR-6", "DOID:99999999", "", "107"),
        ("hsa-miR-7", "DOID:4", "disease", "108"),
        ("hsa-miR-8", "DOID:99999998", "zed pox", "109"),
    ]
    table = pd.DataFrame(rows, columns=["miRNA", "DOID", "disease", "ID"])
    table.insert(3, "Count", table["ID"].str.count(",") + 1)
    table.to_excel(tmp_path / "Dataset_miRExplorer.xlsx", index=False)
    return tmp_path


def test_reader_returns_each_usable_association_once(directory):
    assert mirexplorer.SOURCE.reader(directory)[["mirna", "disease", "pmid"]].to_numpy().tolist() == [
        ["hsa-miR-1", "asthma", "101"],
        ["hsa-miR-1", "asthma", "102"],
        ["hsa-miR-2", "Glioma", "103"],
        ["hsa-miR-3", "Constipation", "104"],
        ["hsa-miR-4", "Carcinoma, Hepatocellular", "105"],
        ["hsa-miR-8", "zed pox", "109"],
    ]


def test_every_row_has_an_outcome(directory):
    assert mirexplorer.count_outcomes(directory) == {KEPT: 3, REPAIRED: 4, UNRESOLVABLE: 1, NO_DISEASE: 2, PMID_TYPO: 1}


def test_every_correction_names_a_known_disease():
    assert [name for name in mirexplorer.read_corrections().values() if name and not resolve_disease(name).id] == []


def compute_agreement(rows, column, reference):
    """Return the fraction of `rows` whose miRNA `reference` lists for the disease in `column`, or for a broader one."""
    keys = {heading: build_disease(heading).key for heading in reference["mesh_id"].unique()}
    pairs = set(zip(reference["mirna"], reference["mesh_id"].map(keys), strict=True))
    lineages = {label: build_disease(label).lineage for label in rows[column].unique()}
    agrees = [
        any((mirna.lower(), key) in pairs for key in lineages[label])
        for mirna, label in rows[["mirna", column]].to_numpy()
    ]
    return sum(agrees) / len(agrees)


def test_real_rows_agree_with_hmdd_4(real):
    reference = pd.read_csv(real / "hmdd-4.0-pairs" / "pairs.tsv", sep="\t")
    rows = mirexplorer.classify_rows(real / "mirexplorer")
    assert set(mirexplorer.read_corrections()) <= set(rows["term"])
    assert (len(rows), (~rows["term"].str.startswith("DOID:")).sum()) == (48_425, 48_381)
    assert rows.loc[rows["outcome"] == PMID_TYPO, "pmid"].tolist() == ["332884301"]

    is_from_hmdd = rows["pmid"].astype(int).between(*HMDD_4_PMIDS)
    # The reference kept only labels that name one hairpin: it has mir-7-1, and nothing of the many rows on miR-7.
    comparable = rows[is_from_hmdd & rows["mirna"].str.lower().isin(reference["mirna"])]
    usable = comparable[comparable["outcome"].isin([KEPT, REPAIRED])]
    corrected_agreement = compute_agreement(usable, "disease", reference)
    assert corrected_agreement >= 0.95
    assert corrected_agreement > compute_agreement(comparable, "term", reference)
