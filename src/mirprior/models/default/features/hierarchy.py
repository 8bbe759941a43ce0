"""The disease hierarchy. A miRNA that is reported for one disease is next studied in the related diseases."""

from collections.abc import Iterator

import numpy as np

from mirprior.models.default.context import FeatureContext
from mirprior.models.default.features import base

_NEOPLASMS = "D009369"
_RAW = base.NewtonStep(smoothing=0.5)
"""Reliable from about two close diseases with uncertain links."""
_CLOSE, _RELATED = base.LogRatio(smoothing=0.01), base.LogRatio(smoothing=0.05)
"""Approximately the normalised weight of one link of a high-degree disease at a medium distance."""


def build_features(context: FeatureContext) -> Iterator[base.Feature]:
    yield base.build_degree_feature("links_of_close_diseases", lambda block: block.close)
    # Cancers have most of the papers, and a distinct set of miRNAs.
    is_cancer = np.array([_NEOPLASMS in disease.lineage for disease in context.data.disease_records])
    yield base.DiseaseFeature("is_cancer", is_cancer)

    yield base.DiseaseNeighbourhood("close_diseases", lambda block: block.close, context.direct.raw, _RAW)
    yield base.DiseaseNeighbourhood("close_diseases_per_link", lambda block: block.close, context.normalised, _CLOSE)
    yield build_related_feature(context)


def build_related_feature(context: FeatureContext) -> base.DiseaseNeighbourhood:
    moments = context.normalised
    return base.DiseaseNeighbourhood("related_diseases_per_link", lambda block: block.related, moments, _RELATED)
