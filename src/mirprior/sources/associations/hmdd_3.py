"""HMDD 3.2."""

import re
from datetime import date
from pathlib import Path

import pandas as pd

from mirprior.base.errors import FormatError
from mirprior.sources.source import GITHUB_URL, HMDD_TERMS, Source, SourceFile
from mirprior.sources.strict import read_table
from mirprior.tables.associations import build_standard_rows

_ASSOCIATIONS_URL = f"{GITHUB_URL}/LiangYu-Xidian/HLGNN-MDA/e3ac824017b8d1bf246e7f695551a8874d231724"
_CAUSALITY_URL = f"{GITHUB_URL}/Wanff/DisiMiR/072f833a227704bdf89e8d9c6fdc61eeb66c802c"
_KEY_COLUMNS = ["category", "mir", "disease", "pmid"]
_DISEASE_SYNONYMS = {"hepatocellular carcinoma": "Carcinoma, Hepatocellular"}
"""The two files name the disease of one row differently."""
_DECODED_AS_GBK = re.compile("[\u4e00-\u9fff][\u4e00-\u9fff\N{EURO SIGN}]*[?]?")
_DECODED_AS_CP866 = re.compile("(?:[\u0430-\u043f][\u0430-\u044f\u2500-\u25a0])+")
_MISDECODED_TWICE = {"\u0436\u253f": "\N{GREEK SMALL LETTER ALPHA}"}


def _repair_encoding(sentence: str) -> str:
    """Return `sentence` without the mojibake that some 250 sentences have. A lost character becomes `?`."""
    if sentence.isascii():
        return sentence

    def repair_gbk(match: re.Match[str]) -> str:
        encoded = match[0].removesuffix("?").encode("gbk", errors="ignore")
        return encoded.decode("utf-8", errors="replace").replace("\N{REPLACEMENT CHARACTER}", "?")

    def repair_cp866(match: re.Match[str]) -> str:
        encoded = match[0].encode("cp866", errors="ignore")
        return _MISDECODED_TWICE.get(match[0]) or encoded.decode("gbk", errors="ignore") or "?"

    return _DECODED_AS_CP866.sub(repair_cp866, _DECODED_AS_GBK.sub(repair_gbk, sentence))


def _read(directory: Path) -> pd.DataFrame:
    """Return the associations, with the causality and MeSH heading of the same row of causal_info.csv."""
    rows = read_table(directory / "alldata.xlsx", [*_KEY_COLUMNS, "description"])
    annotations = read_table(directory / "causal_info.csv", [*_KEY_COLUMNS[:3], "mesh_name", "pmid", "causality"])
    # The keys are not unique, so the files are joined by row index after the keys of every row are compared.
    keys, annotation_keys = (table[_KEY_COLUMNS].replace(_DISEASE_SYNONYMS) for table in (rows, annotations))
    if not keys.equals(annotation_keys):
        raise FormatError(t"The rows of causal_info.csv and alldata.xlsx in {directory} do not have the same keys.")
    return build_standard_rows(
        "HMDD 3.2",
        mirna=rows["mir"],
        disease=rows["disease"],
        code=rows["category"],
        pmid=rows["pmid"],
        sentence=rows["description"].map(_repair_encoding),
        causal=annotations["causality"],
        broader=annotations["mesh_name"],
    )


SOURCE = Source(
    name="hmdd-3.2",
    title="HMDD 3.2",
    source_type="associations",
    description="curated papers, with types, directions and causality",
    credit="HMDD 3.2, Cui lab (Huang et al. 2019, Nucleic Acids Res)",
    terms=HMDD_TERMS,
    end_date=date(2018, 10, 31),
    is_default=True,
    reader=_read,
    files=(
        SourceFile(
            "hmdd-3.2/alldata.xlsx",
            "aad372edea776521325c11821241dbf191eba52097f6c012edb50f57ca64a9a2",
            [
                "http://www.cuilab.cn/static/hmdd3/data/alldata.xlsx",
                f"{_ASSOCIATIONS_URL}/Python/data/HMDD3.0/alldata.xlsx",
            ],
        ),
        SourceFile(
            "hmdd-3.2/causal_info.csv",
            "a898306bf5923d7b939455a47d4c40e8ad1e49bb89db5a02b9202d767baa3a22",
            [f"{_CAUSALITY_URL}/miRNA_databases/HMDD3_causal_info.csv"],
        ),
    ),
)
