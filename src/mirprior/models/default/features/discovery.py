"""Discovery order. An assay panel covers the miRNAs known at its design, so early ones are measured more often."""

from collections.abc import Iterator

import numpy as np

from mirprior.models.default.context import FeatureContext
from mirprior.models.default.features.base import Feature, MirnaFeature
from mirprior.names.mirbase import Mirna

_TYPICAL_ACCESSION = 3000
"""Of a studied miRNA. miRBase assigned accessions in order of discovery."""
_DEFAULT_ACCESSION = 40_000
"""The newest accession, used for a miRNA that is not in miRBase."""
_ACCESSION_DIGITS = 7


def build_features(context: FeatureContext) -> Iterator[Feature]:
    mirnas = context.data.mirna_records
    log_accessions = np.log([_get_accession_number(mirna) / _TYPICAL_ACCESSION for mirna in mirnas])
    log_copy_counts = np.log([max(len(mirna.accessions), 1) for mirna in mirnas])
    # Both are informative only while a miRNA has few links.
    yield MirnaFeature("late_discovery", log_accessions / (1 + context.mirna_degrees))
    yield MirnaFeature("genomic_copies", log_copy_counts / (1 + context.mirna_degrees))


def _get_accession_number(mirna: Mirna) -> int:
    return int(mirna.accessions[0][-_ACCESSION_DIGITS:]) if mirna.accessions else _DEFAULT_ACCESSION
