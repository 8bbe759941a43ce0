"""The parameters of the built-in queries. This imports no NumPy, so that `--help` is instant."""

from typing import Any, Literal

from mirprior.queries.parameters import (
    DiseaseQuery,
    Query,
    Switch,
    TableQuery,
    define_alpha,
    define_parameter,
    define_top,
)

_DISEASE = "A name, synonym, MeSH id or DOID."
_TYPES = "circulation, epigenetics, genetics, target or tissue."
_CONTAINS = "Only the miRNAs that this resolves to, or whose name contains it."
_TABLE = "A list of miRNAs, or a table of results."


class RankQuery(DiseaseQuery, TableQuery):
    """Rank the miRNAs not yet reported for a disease."""

    disease: str = define_parameter(_DISEASE, positional=True, web_name="name")
    top: int | None = define_top(web_default=None)
    type: str | None = define_parameter(f"Rank for one type of evidence: {_TYPES}", None, metavar="T")
    show: Literal["predicted", "known", "all"] = define_parameter(
        "Which miRNAs to show.",
        "predicted",
        switches={
            "all": Switch("include_known", "Also show what is already reported."),
            "known": Switch("only_known", "Show only what is already reported."),
        },
    )
    order: Literal["score", "specific"] = define_parameter(
        "The column that the rank follows.",
        "score",
        switches={"specific": Switch("specific", "Order by the part of the score that is not popularity.")},
    )
    among: Any = define_parameter("Only the miRNAs in this list.", None, metavar="FILE", is_file=True)
    contains: str | None = define_parameter(_CONTAINS, None, metavar="TEXT", form_name="name_has")
    sort: Literal["rank", "mirna", "probability", "specific", "papers", "indirect_papers"] = define_parameter(
        "Sort the ranked list by a column.", "rank"
    )
    skip: int = define_parameter("Omit this many of the first rows.", 0, metavar="N", minimum=0)
    reasons: bool = define_parameter("Add each candidate's main reasons.", False)
    reagents: bool = define_parameter("A row for each arm, with its sequence; the measured or dominant first.", False)


class ProfileQuery(Query):
    """List a miRNA's diseases, known and predicted."""

    mirna: str = define_parameter("A name or accession.", positional=True, web_name="name")
    top: int | None = define_top("How many predicted diseases to show.")


class ExplainQuery(DiseaseQuery):
    """Show a pair's papers and biology, and the reasons for its score."""

    mirna: str = define_parameter("A name or accession.", positional=True)
    disease: str = define_parameter(_DISEASE, positional=True)
    type: str | None = define_parameter(f"As a candidate for one type of evidence: {_TYPES}", None, metavar="T")
    order: Literal["score", "specific"] = define_parameter(
        "The column that the rank follows.",
        "score",
        switches={"specific": Switch("specific", "Give its rank in the list ordered by `specific`.")},
    )


class TriageQuery(DiseaseQuery, TableQuery):
    """Mark each row of your table as known, related or predicted."""

    source: Any = define_parameter(_TABLE, positional=True, metavar="FILE", is_file=True)
    disease: str = define_parameter("The disease that you study.", metavar="NAME")
    alpha: float = define_alpha("The threshold on the p-value.")
    sample: Literal["auto", "tissue", "blood"] = define_parameter(
        "Which papers your direction is compared with. `auto` takes those on tissue, or else those on blood.", "auto"
    )
    significant: bool = define_parameter("Only the rows whose p-value is under the threshold.", False)
    unreported: bool = define_parameter("Only the miRNAs that are not yet known for the disease.", False)
    contains: str | None = define_parameter(_CONTAINS, None, metavar="TEXT", form_name="name_has")
    sort: Literal["input", "p_value", "up", "down", "rank", "papers"] = define_parameter(
        "The order of the rows. `up` and `down` put the largest such change first.", "input"
    )


class ShortlistQuery(DiseaseQuery, TableQuery):
    """Choose what to take to the bench, from your table or from all miRNAs."""

    source: Any = define_parameter(
        f"{_TABLE} Without one, all miRNAs are considered.", None, positional=True, metavar="[FILE]", is_file=True
    )
    disease: str = define_parameter("The disease that you study.", metavar="NAME")
    top: int | None = define_top(default=10)
    include_known: bool = define_parameter("Keep what is already reported.", False, label="Include known")
    type: str | None = define_parameter(
        f"Forecast one type of evidence: {_TYPES} Only that type then makes a miRNA known. "
        "With circulation, only miRNAs found in blood.",
        None,
        metavar="T",
    )
    alpha: float = define_alpha("The threshold on the adjusted p-value.")
    min_fold_change: float = define_parameter(
        "The minimum change: 2 is twofold.", 2.0, metavar="X", minimum=1, label="Minimum fold change"
    )
    min_abundance: float = define_parameter(
        "In your table's unit, or else in reads per million.", 10.0, metavar="X", minimum=0, label="Minimum abundance"
    )


class EnrichQuery(TableQuery):
    """Find the diseases that are over-represented in a list."""

    source: Any = define_parameter(_TABLE, positional=True, metavar="FILE", is_file=True)
    background: Any = define_parameter("All the miRNAs that you measured.", None, metavar="FILE", is_file=True)
    alpha: float = define_alpha("In a table, the threshold on the p-value.")
    min_fold_change: float = define_parameter(
        "In a table, the minimum change: 2 is twofold.", 1.0, metavar="X", minimum=1
    )
    direction: Literal["both", "up", "down"] = define_parameter("In a table, the rows that changed this way.", "both")
    top: int | None = define_top("How many to show, if not all.", None)
