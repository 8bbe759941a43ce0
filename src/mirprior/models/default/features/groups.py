"""The feature groups of the default model.

To add a group, write a module in `features` with a generator `build_features(context)`, and list it here.
"""

from collections.abc import Callable, Iterator

import numpy as np

from mirprior.models.default.block import Block
from mirprior.models.default.context import FeatureContext
from mirprior.models.default.features import discovery, hierarchy, popularity, profiles, recency, related_mirnas
from mirprior.models.default.features.base import Feature, Neighbourhood

FEATURE_GROUPS: dict[str, Callable[[FeatureContext], Iterator[Feature]]] = {
    "kin": related_mirnas.build_features,
    "hierarchy": hierarchy.build_features,
    "profiles": profiles.build_features,
    "recency": recency.build_features,
    "discovery": discovery.build_features,
}
"""By the names that the setting `omit` accepts. The popularity features cannot be omitted."""


class FeatureSet:
    """The features of the pair MLP: first `marginal_count` marginal features, then the neighbourhood features."""

    def __init__(self, context: FeatureContext, in_training: np.ndarray) -> None:
        """`in_training` is passed to `popularity.build_features`."""
        features = list(popularity.build_features(context, in_training))
        for group, build_features in FEATURE_GROUPS.items():
            if group not in context.omitted:
                features += build_features(context)
        self._features = sorted(features, key=lambda feature: isinstance(feature, Neighbourhood))
        self.neighbourhoods = [feature for feature in features if isinstance(feature, Neighbourhood)]
        self.marginal_count = len(features) - len(self.neighbourhoods)
        self.names = [feature.name for feature in self._features]

    def compute(self, block: Block) -> np.ndarray:
        """Return the values, of shape (features, cells), in the order of `names`."""
        values = np.empty((len(self._features), block.size), np.float32)
        for index, feature in enumerate(self._features):
            values[index] = feature.compute(block)
        return values
