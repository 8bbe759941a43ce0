"""What a query may read."""

from mirprior.data.untrained import add_untrained_findings
from mirprior.prediction.fitted_model import FittedModel
from mirprior.prediction.scoring import Scoring


class QueryContext:
    """The evidence, its name index, and a model that is fitted only if the query reads its scores.

    `data` is the model's data with the store's untrained findings, so its axes may be longer than the model's.
    """

    def __init__(self, model: FittedModel) -> None:
        self.index = add_untrained_findings(model.index)
        self.data = self.index.data
        self.model = model
        self.scoring = Scoring(model)

    @property
    def provenance(self) -> dict[str, object]:
        return {**self.data.provenance, "model": self.model.model_name, "seed": self.model.seed}

    def format_title(self, subject: str) -> str:
        return f"{subject}: {self.data.name}, model {self.model.model_name}"

    def get_provenance_columns(self, evidence_ends: object = None) -> dict[str, object]:
        """Return the constant columns that identify a result's data and model after its `attrs` are lost."""
        evidence_ends = self.data.provenance["evidence_ends"] if evidence_ends is None else evidence_ends
        return {"data": self.data.name, "model": self.model.model_name, "evidence_ends": evidence_ends}
