"""A published benchmark as a Dataset. It keeps its published axes, names, order and labels."""

import numpy as np

from mirprior.data.dataset import Dataset
from mirprior.data.evidence import NO_TYPE, Evidence
from mirprior.names.diseases import build_disease
from mirprior.names.mirbase import MirBase, Mirna
from mirprior.names.mirnas import get_mirna_family, resolve_mirna_records
from mirprior.sources.source import Benchmark, SourcePriority


def build_benchmark_dataset(name: str, benchmark: Benchmark, mirbase: MirBase | None) -> Dataset:
    mirnas, diseases, types, indices, semantic = benchmark
    rows, columns = indices[:2]
    type_indices = indices[2] if types else NO_TYPE
    is_outside_hierarchy = (~np.isnan(semantic[0])).sum(1) <= 1
    semantic[:, is_outside_hierarchy] = semantic[:, :, is_outside_hierarchy] = np.nan
    records = Evidence.from_columns(
        mirna=rows,
        disease=columns,
        type=type_indices,
        priority=SourcePriority.CURATED,
        mirna_label=np.array(mirnas, object)[rows],
        disease_label=np.array(diseases, object)[columns],
        code=np.array([*types, ""], object)[type_indices],
        source=name,
    )
    mirna_records = tuple(_resolve_label(label, mirbase) for label in mirnas)
    disease_records = tuple(build_disease(label)._replace(name=label) for label in diseases)
    return Dataset(name, mirna_records, disease_records, types, records, semantic, includes_narrower=False)


def _resolve_label(label: str, mirbase: MirBase | None) -> Mirna:
    """Return the miRNA for `label`. A benchmark has no sentences, and may use a former name such as hsa-mir-92."""
    mirna, _ = resolve_mirna_records(label, mirbase)[0]
    family = get_mirna_family(mirna.key, mirbase)
    if mirbase and family and len(family.renamed_members) == 1:
        mirna = mirbase.mirnas[family.renamed_members[0]]
    return mirna._replace(name=label)
