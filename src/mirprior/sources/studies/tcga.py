"""TCGA's miRNA sequencing of tumours and normal tissue, one file for each of 33 cohorts."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from mirprior.sources.source import GITHUB_URL, Source, SourceFile
from mirprior.sources.studies.r_data import read_factor_table

_BASE_URL = f"{GITHUB_URL}/RTCGA/RTCGA.miRNASeq/9b92779f9509c146ccbd1ec0d1aa2c118ba2129d"
_HASHES = {
    "ACC": "903e2d3f318cf464e32e1a3ca5a1b5bef9c71bb88ca6d14826e179e5b92b43db",
    "BLCA": "17d6463d054117eee6e301b7be2ea4ae954aab189bf41b76dfdf6f77940313c4",
    "BRCA": "ab91cba9faf9864c8267bb0d39e4fbee59c531afe9386af48915de42a6d3bf79",
    "CESC": "615b9d0f4e541aa02a41f3d86b01a7af6803c825fd933413b6013171c7c7416e",
    "CHOL": "7ce527e6e89184278b2b3eb6728a39ccc98da94883d7161aa2728675d2012b36",
    "COAD": "629df8b46b980bbae00a35127361550ce5e32fd386f83ce2b1a870a119e3df47",
    "DLBC": "6579818a3fa10856c386014d979734a1a3f75838c7041ca821949966843a56c3",
    "ESCA": "d41653f7b84e9c48143be6161627ef93184cc474459929e8a8e99bed70069a87",
    "GBM": "41235a94fd04509dc2acee7656f13647382f77de947980b9eb90ba41e365aaa9",
    "HNSC": "8726facddaff17fc1152ed0f8060bf5c5940d7d9cc89d6d13ddca5a97679b2e7",
    "KICH": "c56ff07ad6688af4ccc2bcf04d1b0bc0201e6b7cd037ab1388d12d1230ee860d",
    "KIRC": "ab2696f104344da5cdafc031b7517785583e9adf9515361e9ea086ded8e2e05d",
    "KIRP": "e7de82916e4d0bb952fda22f7a14a28d2a329e03349588b5514e7746bc4d47f0",
    "LAML": "e16a9285aae778a514a769430d9f9acb00a87cf788ec81a24dabfa9dd6963b1d",
    "LGG": "1ffed63ced8aea1b479e9eba0e728e5ae66f926bc649d595d80232dfbdbf775c",
    "LIHC": "9505ad09c4ca270e389a658c25e593c54acffcb5ba490c44c12e4530ad4f2816",
    "LUAD": "6a46f24df8d5b81378f53704e0c5c4fa3f7002ac50bb3c48899b1c7fde8bd34f",
    "LUSC": "0b8db1b15293a531f46c07f970fe139b2ec200d94cc6c8384fff8d178d37944f",
    "MESO": "cbb2dd77b32cb5fe3c8c5b8ea0895d1312fd10a3b3182fd2f7a1a31fbc875445",
    "OV": "8642b76434efa578507de3ef2c2ba5cbdc8654920713eb23107d7188087bdf66",
    "PAAD": "36edf8c84444c127e2b56b5016f7f2607fdc3e095d3c944d37e5880365b05111",
    "PCPG": "011181807b0b735e1fa143f51b28a1ea3065feabbfb3a3327702c4ce5ea52e98",
    "PRAD": "05a6b9898172e80ec23af2c7a5cf484eaca75cd9b6a2c910c3bc8621a914b60f",
    "READ": "d5c4a2482525b5f547b4cad48e21bdcc076dd00c890dfd8dc3d617da149eadc2",
    "SARC": "bd08d89cb04d9c1bdde85af0fa008e051dc9723603c800c36bf005ded5a416ab",
    "SKCM": "547cc60e5ccc91e2ed30c9bfcc912ef8daca4c53a7e3fcd4ca84f183ee655a51",
    "STAD": "453a2f01e2c78a9961b52803152621ff695066a5e884f1880587ab09c2524b5b",
    "TGCT": "4491f7706f95f25e42876e081f52d06e7f6a4ad7ccfaf2c764c339df9b503f24",
    "THCA": "ad99e81547b7fc4bd5404fdc1a90591aefc9fccc86ebdc88d852f5d5e820ce85",
    "THYM": "d9aeb4f2bfef20b3cf35bc7cb0a25c4a3ef46b616abf9ddc9682446a06a7ff20",
    "UCEC": "826328af7b3a3d9b8d027ec4dfc37e6a3d4be56b2b8bf8b5739aace8a4331b34",
    "UCS": "c400927aa0310cbb6cc456fec5aba09d911d4413f140f95a48a4edc257fccc48",
    "UVM": "dbeaf6aa0e7ccf7d3ae24e6a2a9155f4eadfe93ce693930b7360de7d09ea7e62",
}
_TISSUE_BY_SAMPLE_TYPE = {"01": "tumour", "03": "tumour", "11": "normal"}
"""Primary solid tumour, primary blood cancer, and solid normal tissue. Metastases and recurrences are excluded."""


def _read_cohort(code: str, directory: Path) -> pd.DataFrame:
    """Return the RPM of each hairpin (columns, with the names of 2010), by sequencer, tissue and patient."""
    table = read_factor_table(directory / f"{code}.miRNASeq.rda")
    barcodes = pd.Series(table.row_names)
    tissues = barcodes.str[13:15].map(_TISSUE_BY_SAMPLE_TYPE)
    is_normalised = np.array(table.columns["miRNA_ID"].get_cells(slice(None))) == b"reads_per_million_miRNA_mapped"
    rows = np.flatnonzero(is_normalised & tissues.notna())

    rpm = {
        name: np.fromiter(map(float, column.get_cells(rows)), float)
        for name, column in table.columns.items()
        if name.startswith("hsa-")
    }
    samples = {
        "sequencer": [name.decode() for name in table.columns["machine"].get_cells(rows)],
        "tissue": tissues[rows].tolist(),
        "patient": barcodes[rows].str[:12].tolist(),
    }
    return pd.DataFrame(rpm, index=pd.MultiIndex.from_frame(pd.DataFrame(samples)))


def _read_all(directory: Path) -> pd.DataFrame:
    return pd.concat({code: _read_cohort(code, directory) for code in _HASHES}, names=["cohort"])


def _define_file(code: str) -> SourceFile:
    name = f"{code}.miRNASeq.rda"
    return SourceFile(f"tcga/{name}", _HASHES[code], [f"{_BASE_URL}/data/{name}"])


def build_cohort_source(code: str) -> Source[pd.DataFrame]:
    """Return a source for the cohort `code`, which is downloaded and read without the other cohorts."""
    return replace(SOURCE, title=f"TCGA-{code}", files=(_define_file(code),), reader=partial(_read_cohort, code))


SOURCE = Source(
    name="tcga",
    title="TCGA",
    source_type="reference",
    description="tumours and normal tissue of patients with cancer",
    credit="TCGA Research Network, open data of November 2015 (Chu et al. 2016, Nucleic Acids Res)",
    terms="Packaged by Bioconductor's RTCGA.miRNASeq under GPL-2.",
    reader=_read_all,
    files=tuple(map(_define_file, _HASHES)),
)
