"""The replication rate of the shortlist's rule, against simpler rules. Prints the table in docs/shortlist.md.

A results table is computed from a few patients of one TCGA cohort, which is held out from the rule. A selected miRNA is
confirmed if it has the same direction of change in the other patients, by the criteria of `mirprior.biology.patients`.
"""

import argparse

import numpy as np
import pandas as pd
from scipy import stats

import mirprior
from mirprior.biology.cohorts import COHORTS, CohortSelection, select_cohorts
from mirprior.biology.patients import MIN_LOG2_CHANGE, SIGNIFICANCE_LEVEL, compare_groups, read_cohort
from mirprior.names.diseases import build_disease
from mirprior.queries.definitions import ShortlistQuery
from mirprior.queries.shortlist.result import build_shortlist, read_candidates

TOP = 10
MIN_HELD_OUT_NORMALS = 4
"""Reserved for confirmation. This limits the study size in CHOL and ESCA, which have 9 and 13."""
LIBRARY_SIZE_MILLIONS = 4
"""A typical library of TCGA. DESeq2's baseMean is in counts."""
PRIOR_DEGREES_OF_FREEDOM = 4
"""About what limma estimates. Small studies use such a moderated test, since an unmoderated one has almost no power."""


def simulate_study(tumours: pd.DataFrame, normals: pd.DataFrame) -> pd.DataFrame:
    """Return the results table of a moderated paired t-test of `tumours` against `normals`."""
    abundance = (2 ** pd.concat([tumours, normals]) - 1).mean()
    differences = (tumours - normals).loc[:, abundance > 0]
    degrees = len(differences) - 1
    variance = differences.var()
    prior = variance[abundance >= 1].median()
    total_degrees = degrees + PRIOR_DEGREES_OF_FREEDOM
    moderated = (degrees * variance + PRIOR_DEGREES_OF_FREEDOM * prior) / total_degrees
    p_values = 2 * stats.t.sf(differences.mean().abs() / np.sqrt(moderated / len(differences)), total_degrees)
    table = pd.DataFrame(
        {"baseMean": LIBRARY_SIZE_MILLIONS * abundance[differences.columns], "log2FoldChange": differences.mean()}
    )
    return table.assign(pvalue=p_values, padj=stats.false_discovery_control(p_values)).reset_index(names="mirna")


def find_confirmed(study: pd.DataFrame, tumours: pd.DataFrame, normals: pd.DataFrame) -> pd.Series:
    change, adjusted_p = compare_groups(tumours, normals)
    direction = pd.Series(
        np.sign(change) * (adjusted_p < SIGNIFICANCE_LEVEL) * (abs(change) >= MIN_LOG2_CHANGE), tumours.columns
    )
    study_direction = np.sign(study.set_index("mirna")["log2FoldChange"])
    return study_direction * direction[study_direction.index] > 0


def run_trials(prediction: mirprior.Prediction, cohort, patient_count: int, draw_count: int):
    disease = cohort.disease_ids.split()[0]
    other_cohorts = CohortSelection(
        tuple(other for other in select_cohorts(build_disease(disease)).cohorts if other != cohort)
    )
    tumours, normals = read_cohort(cohort)
    paired = tumours.index.intersection(normals.index)
    size = min(patient_count, len(normals) - MIN_HELD_OUT_NORMALS)
    for seed in range(draw_count):
        sample = np.random.default_rng(seed).choice(paired, size, replace=False)
        study = simulate_study(tumours.loc[sample], normals.loc[sample])
        is_confirmed = find_confirmed(study, tumours.drop(sample), normals.drop(sample))

        query, context = ShortlistQuery(source=study, disease=disease, top=TOP), prediction.context
        shortlist = build_shortlist(context, query, read_candidates(context, query), other_cohorts)["input"]
        ranked = prediction.rank(disease, top=None, among=study, no_update=True)["mirna"]
        by_p_value = study[study["mirna"].isin(ranked)].sort_values("pvalue")["mirna"]
        lists = {
            "shortlist": shortlist,
            "p-value": by_p_value[:TOP],
            "p-value, as many": by_p_value[: len(shortlist)],
            "rank --among": ranked[ranked.isin(study["mirna"])][:TOP],
        }
        for method, names in lists.items():
            yield cohort.code, method, len(names), int(is_confirmed[names].sum())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--patients", type=int, default=5)
    parser.add_argument("--draws", type=int, default=10)
    arguments = parser.parse_args()

    prediction = mirprior.fit()
    cohorts = [cohort for cohort in COHORTS if cohort.has_normals]
    rows = [row for cohort in cohorts for row in run_trials(prediction, cohort, arguments.patients, arguments.draws)]
    results = pd.DataFrame(rows, columns=["cohort", "method", "listed", "confirmed"])
    means = results.groupby(["cohort", "method"], sort=False).mean().unstack()
    fractions = means["confirmed"] / means["listed"]
    fractions.loc["Mean"] = fractions.mean()
    fractions.loc["All picks"] = means["confirmed"].sum() / means["listed"].sum()
    lengths = means["listed", "shortlist"]
    lengths["Mean"] = lengths["All picks"] = lengths.mean()

    print(f"| Cohort | Rows listed | {' | '.join(fractions.columns)} |")
    print("|---" + "|--:" * (1 + fractions.shape[1]) + "|")
    for cohort, row in fractions.iterrows():
        print(f"| {cohort} | {lengths[cohort]:.1f} | {' | '.join(f'{fraction:.0%}' for fraction in row)} |")
    print("\nConfirmed picks in a list:", means["confirmed"].mean().round(1).to_dict())


if __name__ == "__main__":
    main()
