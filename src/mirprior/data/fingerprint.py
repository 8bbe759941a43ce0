"""The hash of a data set. Evaluation records hold it, so the hashed fields of each record are fixed here."""

from collections import namedtuple
from collections.abc import Sequence

import numpy as np

from mirprior.base.cache import compute_digest
from mirprior.data.evidence import STORED_KEYS, Evidence
from mirprior.names.diseases import Disease
from mirprior.names.mirbase import Mirna

# The hash is of each record's repr, which holds these class and field names.
_HashedMature = namedtuple("Mature", "name accession sequence arm")  # type: ignore[name-match]
_HashedMirna = namedtuple("Mirna", "name key status accessions family mature loci")  # type: ignore[name-match]
_HashedDisease = namedtuple("Disease", "name key lineage")  # type: ignore[name-match]


def compute_fingerprint(
    mirnas: Sequence[Mirna],
    diseases: Sequence[Disease],
    types: tuple[str, ...],
    includes_narrower: bool,
    evidence: Evidence,
    similarities: Sequence[np.ndarray | None],
) -> str:
    """Return the SHA-256 of a data set's parts. `similarities` are its published disease and miRNA matrices."""
    hashed_mirnas = tuple(
        _HashedMirna._make(mirna)._replace(mature=tuple(map(_HashedMature._make, mirna.mature))) for mirna in mirnas
    )
    columns = [
        "\0".join(column).encode(errors="surrogatepass") if column.dtype == object else column.tobytes()
        for column in STORED_KEYS.get_arrays(evidence).values()
    ]
    matrices = [None if matrix is None else matrix.tobytes() for matrix in similarities]
    hashed_diseases = tuple(map(_HashedDisease._make, diseases))
    return compute_digest(hashed_mirnas, hashed_diseases, types, includes_narrower, *columns, *matrices)
