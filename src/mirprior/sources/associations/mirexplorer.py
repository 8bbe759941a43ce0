"""miRExplorer: the associations of HMDD 4.0 and miRCancer, with PMIDs and without types or sentences."""

from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd

from mirprior.names.diseases import resolve_disease
from mirprior.sources.source import GITHUB_URL, HMDD_TERMS, Source, SourceFile, SourcePriority
from mirprior.sources.strict import read_table
from mirprior.tables.associations import build_standard_rows

_BASE_URL = f"{GITHUB_URL}/IBCBC-bioRex/miRExplorer/8c526ec272a066eeec8a6d405c10bb88f55d4dac"
_CORRECTIONS_PATH = Path(__file__).with_name("mirexplorer_terms.tsv")
KEPT = "kept as it is"
REPAIRED = "repaired"
UNRESOLVABLE = "left out: its disease cannot be settled"
NO_DISEASE = "left out: it names no disease"
PMID_TYPO = "left out: its PMID is a typo"
_PMID_PATTERN = r"\d{1,8}"
"""The file was created before PubMed reached nine digits. A longer number would be dated as the newest paper."""


def read_corrections() -> dict[str, str]:
    """Return the disease name for each wrong term. It is empty where the intended disease cannot be determined."""
    columns = ["terms", "name", "reason"]
    table = pd.read_csv(_CORRECTIONS_PATH, sep="\t", comment="#", names=columns, dtype=str, keep_default_na=False)
    return {term: name for terms, name, _ in table.to_numpy() for term in terms.split("; ")}


def classify_rows(directory: Path) -> pd.DataFrame:
    """Return a row for each paper: `mirna`, `pmid`, the file's `term`, the corrected `disease`, and its `outcome`."""
    table = read_table(directory / "Dataset_miRExplorer.xlsx", ["miRNA", "DOID", "disease", "Count", "ID"])
    table = table.assign(pmid=table["ID"].str.split(",")).explode("pmid", ignore_index=True)
    terms = table["disease"].where(table["disease"] != "", table["DOID"])

    corrections, doid_by_term = read_corrections(), dict(zip(terms, table["DOID"], strict=True))
    diseases = terms.map({term: _select_name(term, doid) for term, doid in doid_by_term.items()} | corrections)
    # The first condition that is true determines the outcome.
    conditions = {
        PMID_TYPO: ~table["pmid"].str.fullmatch(_PMID_PATTERN),
        UNRESOLVABLE: (diseases == "") & terms.isin(corrections),
        NO_DISEASE: diseases == "",
        REPAIRED: diseases != terms,
    }
    outcomes = np.select(list(conditions.values()), list(conditions), default=KEPT)
    return table[["pmid"]].assign(mirna=table["miRNA"], term=terms, disease=diseases, outcome=outcomes)


def _select_name(term: str, doid: str) -> str:
    """Return `term`, or the name of `doid` if only that resolves. Return "" for a bare id or the ontology's root."""
    if term == "disease":
        return ""
    if term != doid and resolve_disease(term).id:
        return term
    return resolve_disease(doid).name or ("" if term == doid else term)


def count_outcomes(directory: Path) -> dict[str, int]:
    """Return the row count of each outcome of `classify_rows`."""
    counts = classify_rows(directory)["outcome"].value_counts()
    return {outcome: int(counts.get(outcome, 0)) for outcome in (KEPT, REPAIRED, UNRESOLVABLE, NO_DISEASE, PMID_TYPO)}


def _read(directory: Path) -> pd.DataFrame:
    rows = classify_rows(directory)
    usable = rows.loc[rows["outcome"].isin([KEPT, REPAIRED]), ["mirna", "disease", "pmid"]]
    return build_standard_rows("miRExplorer", **usable.drop_duplicates(ignore_index=True))


SOURCE = Source(
    name="mirexplorer",
    title="miRExplorer",
    source_type="associations",
    description="HMDD 4.0 and miRCancer merged, without types",
    credit="miRExplorer, IBCBC-bioRex, from HMDD 4.0 (Cui lab) and miRCancer",
    terms=HMDD_TERMS,
    end_date=date(2023, 3, 31),
    priority=SourcePriority.MERGED,
    is_default=True,
    reader=_read,
    row_counter=count_outcomes,
    files=(
        SourceFile(
            "mirexplorer/Dataset_miRExplorer.xlsx",
            "1e93e2e963634ef1bcbae25653ab9cd3b4a25b987e41686067c4e6e97120d0e8",
            [f"{_BASE_URL}/data/Dataset_miRExplorer.xlsx"],
        ),
    ),
)
