"""Related miRNAs. Those of one family, genomic cluster or seed sequence tend to be measured, and to act, together."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from mirprior.models.default.context import FeatureContext
from mirprior.models.default.features.base import Feature, MirnaFeature, MirnaNeighbourhood, NewtonStep

_UNFILTERED = NewtonStep(smoothing=0.5)
"""Reliable from about two related miRNAs with uncertain links, each of which has a variance of up to 0.25."""
_FILTERED = NewtonStep(smoothing=0.2)
"""Related miRNAs that are also similar by a second measure are fewer and have lower weights."""


def build_features(context: FeatureContext) -> Iterator[Feature]:
    related, moments = context.related_mirnas, context.propagated.raw
    # The count and the degrees of the related miRNAs indicate the reliability of the neighbourhood features.
    yield MirnaFeature("links_of_kin", np.log1p(context.mirna_degrees @ related))
    yield MirnaFeature("family_size", np.log1p(context.family.sum(0)))
    yield MirnaFeature("cluster_size", np.log1p(context.cluster.sum(0)))

    yield MirnaNeighbourhood("family", context.family, moments, _UNFILTERED)
    yield MirnaNeighbourhood("cluster", context.cluster, moments, _UNFILTERED)
    yield MirnaNeighbourhood("seed_peers", context.apply_degree_kernel(context.seed), moments, _FILTERED)
    yield MirnaNeighbourhood("kin_peers", context.apply_degree_kernel(related), moments, _FILTERED)
    if not context.is_dated:  # As in `profiles`, profile similarity does not predict later papers.
        similar = context.similar_mirnas
        yield MirnaNeighbourhood("kin_with_similar_links", sparse.csr_array(related * similar), moments, _FILTERED)
        yield MirnaNeighbourhood("kin_or_similar_links", (context.relation_counts + similar) / 2, moments, _UNFILTERED)
