import numpy as np
import pandas as pd
import pytest
import rdata

from mirprior.sources.expression import fantom5, mirmine
from mirprior.sources.reference import disease_genes, mirtarbase
from mirprior.sources.studies import tcga
from mirprior.sources.studies.r_data import read_factor_table


@pytest.mark.filterwarnings("ignore")
def test_factor_table_reader_matches_rdata(real):
    path = real / "tcga" / "GBM.miRNASeq.rda"
    (expected,) = rdata.read_rda(path).values()
    table = read_factor_table(path)
    assert table.row_names == list(expected.index)
    assert list(table.columns) == list(expected.columns)
    for name, column in table.columns.items():
        assert [cell.decode() for cell in column.get_cells(slice(None))] == expected[name].tolist()


def test_single_cohort_is_read_in_rpm(real):
    source = tcga.build_cohort_source("CHOL")
    rpm = source.read()
    assert len(source.files) == 1
    assert rpm.groupby("tissue").size().to_dict() == {"normal": 9, "tumour": 36}
    assert np.allclose(rpm.sum(axis=1), 1e6, rtol=1e-4)


def test_atlases_exclude_abnormal_samples(real):
    cell_types = fantom5.SOURCE.read().columns
    assert "CD19+ B cells" in cell_types
    assert not cell_types.str.contains("nuclear fraction|mcf7|donor", case=False).any()
    tissues = mirmine.SOURCE.read()
    assert {"plasma", "serum", "liver (cirrhotic)"} <= set(tissues.columns)
    assert tissues.index.is_unique


def test_targets_are_functional_human_and_from_both_releases(tmp_path):
    header = "miRNA,Target Gene,Species (Target Gene),Support Type,References (PMID)\n"
    (tmp_path / "miRTarBase_SE_WR.csv").write_text(
        header + "hsa-miR-1-3p,AAA,Homo sapiens,Functional MTI,20000001\n"
        "hsa-miR-1-3p,BBB,Homo sapiens,Non-Functional MTI,20000002\n"
        "mmu-miR-1a-3p,Ccc,Mus musculus,Functional MTI,20000003\n"
    )
    (tmp_path / "miRTarBase_10_part.csv").write_text(
        header + "hsa-miR-1-3p,AAA,hsa,Functional MTI,20000001\n"
        " hsa-miR-1-3p ,DDD ,hsa,Functional MTI,30000004\n"
        "hsa-miR-1-3p,EEE,hsa,Functional MTI,0\n"
    )
    expected = pd.DataFrame({"mature": "hsa-miR-1-3p", "gene": ["AAA", "DDD"], "pmid": [20000001, 30000004]})
    pd.testing.assert_frame_equal(mirtarbase.SOURCE.reader(tmp_path), expected)


def test_disease_genes_exclude_mirnas(real):
    genes = disease_genes.SOURCE.read()
    assert not genes["gene"].str.contains("^hsa-|^MIR\\d").any()
    assert "BRCA1" in genes.loc[genes["disease"] == "Breast cancer", "gene"].tolist()
