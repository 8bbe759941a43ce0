from dataclasses import replace

import pytest

from mirprior.names.mirbase import MatureMirna


def annotate_mirna(mirna):
    number = int(mirna.key.removeprefix("hsa-mir-"))
    return mirna._replace(
        accessions=(f"MI{number:07}",),
        family=f"family {number % 18}",
        mature=(MatureMirna(*[f"A{number % 23:07}"] * len(MatureMirna._fields)),),
        loci=(("chr1+", 9000 * (number * 7 % 400)),),
    )


@pytest.fixture(scope="session")
def relation_annotator():
    """A function that adds synthetic families, clusters, seeds and accessions, since the tests have no miRBase."""
    return lambda data: replace(data, mirna_records=tuple(map(annotate_mirna, data.mirna_records)))
