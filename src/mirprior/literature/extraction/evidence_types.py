"""A classifier of the evidence type of a sentence, trained on the local copy of HMDD 3.2."""

from functools import lru_cache

import numpy as np
import pandas as pd
lazy from sklearn.feature_extraction.text import TfidfVectorizer
lazy from sklearn.linear_model import LogisticRegression

from mirprior.base.cache import get_or_compute
from mirprior.base.files import Bundle
from mirprior.literature.extraction.text import tokenise
from mirprior.sources.associations import hmdd_3
from mirprior.tables.codes import UNTYPED, parse_evidence_type

MIN_PROBABILITY = 0.5
"""A type is predicted only if it is more probable than all the others together, including HMDD's "other"."""
_MIN_DOCUMENT_FREQUENCY = 3
"""A rarer word is the name of one paper's gene or drug."""


class TypeClassifier:
    """Logistic regression on the binary TF-IDF of a text's words. Prediction needs only NumPy."""

    def __init__(self, parameters: Bundle) -> None:
        self._types: list[str] = parameters.meta["types"]
        self._word_indexes = {word: index for index, word in enumerate(parameters.meta["words"])}
        self._intercepts = parameters.arrays["intercepts"]
        idf = parameters.arrays["idf"][:, None]
        self._contributions = np.hstack([parameters.arrays["weights"] * idf, idf**2])
        """Words x (types + 1): the contribution to each type's score, and then to the text's squared norm."""
        self._get_probabilities = lru_cache(maxsize=16)(self.predict_probabilities)
        """The miRNAs of one paper often have the same text."""

    def predict_probabilities(self, text: str) -> dict[str, float]:
        indexes = [self._word_indexes[word] for word in self._word_indexes.keys() & tokenise(text.lower())]
        sums = self._contributions.take(indexes, axis=0).sum(axis=0)
        odds = np.exp(self._intercepts + sums[:-1] / (sums[-1] ** 0.5 or 1.0))
        return dict(zip(self._types, (odds / odds.sum()).tolist(), strict=True))

    def predict_type(self, text: str) -> str:
        """Return the evidence type of `text`, or "" if none exceeds `MIN_PROBABILITY`."""
        for evidence_type, probability in self._get_probabilities(text).items():
            if probability > MIN_PROBABILITY and evidence_type != UNTYPED:
                return evidence_type
        return ""


def load_classifier() -> TypeClassifier | None:
    """Return the classifier, or `None` if the data directory lacks HMDD 3.2, which is not downloaded for it."""
    if not hmdd_3.SOURCE.is_present:
        return None
    return TypeClassifier(get_or_compute("types", hmdd_3.SOURCE.fetch(), lambda: fit_classifier(read_hmdd_examples())))


def read_hmdd_examples() -> pd.DataFrame:
    """Return each distinct `pmid`, `sentence` and `type` of HMDD 3.2."""
    rows = hmdd_3.SOURCE.read()
    types = rows["code"].map({code: parse_evidence_type(code) or UNTYPED for code in rows["code"].unique()})
    return rows[["pmid", "sentence"]].assign(type=types).drop_duplicates()


def fit_classifier(examples: pd.DataFrame) -> Bundle:
    """Return the parameters of a `TypeClassifier` that predicts the `type` of `examples` from their `sentence`."""
    vectorizer = TfidfVectorizer(analyzer=_split_words, binary=True, min_df=_MIN_DOCUMENT_FREQUENCY)
    features = vectorizer.fit_transform(examples["sentence"])
    regression = LogisticRegression(max_iter=300).fit(features, examples["type"].tolist())
    return Bundle(
        {"types": regression.classes_.tolist(), "words": vectorizer.get_feature_names_out().tolist()},
        {"weights": regression.coef_.T, "intercepts": regression.intercept_, "idf": vectorizer.idf_},
    )


def _split_words(sentence: str) -> list[str]:
    """Omit tokens with digits, from which the classifier would learn the types of individual miRNAs."""
    return [token for token in tokenise(sentence.lower()) if token.isalpha()]
