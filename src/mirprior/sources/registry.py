"""The registry of public sources, by name."""

from mirprior.base.errors import ParameterError
from mirprior.sources.associations import example, hmdd_2, hmdd_3, hmdd_4, mirexplorer, retractions
from mirprior.sources.benchmarks import case_studies, huang_2019, misim, pairs_5430, typed_2, typed_3
from mirprior.sources.expression import fantom5, mirmine
from mirprior.sources.reference import disease_genes, mirbase, mirgenedb, mirtarbase
from mirprior.sources.source import Source
from mirprior.sources.studies import tcga

_ALL: list[Source] = [
    hmdd_3.SOURCE,
    mirexplorer.SOURCE,
    retractions.SOURCE,
    mirbase.SOURCE,
    hmdd_2.SOURCE,
    hmdd_4.SOURCE,
    example.SOURCE,
    pairs_5430.SOURCE,
    typed_2.SOURCE,
    typed_3.SOURCE,
    huang_2019.SOURCE,
    case_studies.SOURCE,
    misim.SOURCE,
    tcga.SOURCE,
    fantom5.SOURCE,
    mirmine.SOURCE,
    mirgenedb.SOURCE,
    mirtarbase.SOURCE,
    disease_genes.SOURCE,
]
SOURCES = {source.name: source for source in _ALL}


def get_source(name: str) -> Source:
    if name not in SOURCES:
        raise ParameterError(t"There is no source named {name!r}. Choose from: {', '.join(SOURCES)}.")
    return SOURCES[name]
