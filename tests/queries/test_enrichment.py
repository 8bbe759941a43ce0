import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats
from scipy.special import expit

import mirprior
from mirprior.base.errors import InputError
from mirprior.biology.cohorts import COHORTS
from mirprior.biology.patients import compare_groups, read_cohort
from mirprior.queries.enrich.statistics import (
    CONTINUITY_CORRECTION,
    SCORE_PENALTY,
    WeightedTest,
    count_papers,
    count_publications,
)
from mirprior.report.cells import format_methods, list_visible_columns
from mirprior.report.plots import list_plots

NAMES = [f"miR-{number}" for number in range(101, 141)]
EVIDENCE = pd.DataFrame({"mirna": NAMES, "disease": ["asthma"] * 8 + ["gout"] * 32})


def count_warnings(metadata):
    return sum(note.severity == "warning" for note in metadata["notes"])


def draw_list(generator, weights, size):
    in_list = np.zeros(len(weights), bool)
    in_list[generator.choice(len(weights), size, replace=False, p=weights / weights.sum())] = True
    return in_list


def simulate_paper_counts(generator, mirna_count=300, disease_count=60):
    """Overdispersed counts, with a heavy tail over miRNAs and many sparse diseases."""
    rates = np.outer(generator.lognormal(0, 1.5, mirna_count), np.geomspace(0.003, 1, disease_count))
    paper_counts = generator.poisson(rates * generator.gamma(1, 1, rates.shape))
    return paper_counts[paper_counts.any(1)]


def build_test(paper_counts):
    return WeightedTest(paper_counts, paper_counts.sum(1), (paper_counts > 0).sum(1))


def compute_p_values(test, in_list):
    p_values, overlapping = np.ones(len(test.scores)), np.flatnonzero(test.scores @ in_list)
    p_values[overlapping] = stats.norm.sf(test.compute_z_scores(in_list, overlapping))
    return p_values


def measure_false_positive_rate(test, generator, weights, lists_per_size):
    lists = [draw_list(generator, weights, size) for size in (5, 20, 50) for _ in range(lists_per_size)]
    return np.mean([stats.false_discovery_control(compute_p_values(test, mask)).min() < 0.05 for mask in lists])


@pytest.mark.parametrize("exponent", [0, 1, 2])
def test_random_lists_are_rarely_significant(exponent):
    generator = np.random.default_rng(exponent)
    paper_counts = simulate_paper_counts(generator)
    weights = paper_counts.sum(1) ** exponent
    assert measure_false_positive_rate(build_test(paper_counts), generator, weights, 60) <= 0.05


def test_random_lists_of_well_studied_mirnas_are_rarely_significant_in_real_data(real):
    data = mirprior.load("hmdd-2.0")
    rows = data.matrix.any(1)
    publication_counts = count_publications(data)[rows]
    test = WeightedTest(count_papers(data)[rows], publication_counts, data.matrix[rows].sum(1))
    assert measure_false_positive_rate(test, np.random.default_rng(0), publication_counts, 30) <= 0.05


def test_planted_disease_is_first_and_significant():
    generator = np.random.default_rng(0)
    for _ in range(10):
        paper_counts = simulate_paper_counts(generator)
        in_list = draw_list(generator, paper_counts.sum(1), 10)
        paper_counts[in_list, 7] += 4
        p_values = compute_p_values(build_test(paper_counts), in_list)
        assert p_values.argmin() == 7
        assert stats.false_discovery_control(p_values)[7] < 0.05


def test_z_score_matches_a_reference_optimisation():
    generator = np.random.default_rng(1)
    paper_counts = simulate_paper_counts(generator, 120, 20)
    in_list = draw_list(generator, paper_counts.sum(1), 15)
    paper_counts[in_list, 0] += 1
    test = build_test(paper_counts)

    def fit_model(design, penalties, correction):
        def compute_loss(coefficients):
            log_odds = design @ coefficients
            penalty = penalties @ coefficients**2 / 2 + correction * coefficients[-1]
            return np.logaddexp(0, log_odds).sum() - log_odds[in_list].sum() + penalty

        result = optimize.minimize(compute_loss, np.zeros(len(penalties)), jac="3-point", tol=1e-8)
        probabilities = expit(design @ result.x)
        information = design.T @ np.diag(probabilities * (1 - probabilities)) @ design + np.diag(penalties)
        return result.fun, result.x[-1], np.linalg.det(information)

    null_loss, _, null_determinant = fit_model(test.covariates, test.penalties, 0)
    expected = []
    for counts in paper_counts.T:
        design, penalties = np.column_stack([test.covariates, np.sqrt(counts)]), np.r_[test.penalties, SCORE_PENALTY]
        loss, effect, determinant = fit_model(design, penalties, CONTINUITY_CORRECTION)
        root = np.sign(effect) * np.sqrt(2 * (null_loss - loss))
        expected.append(root + np.log(effect * np.sqrt(determinant / null_determinant) / root) / root)
    assert test.compute_z_scores(in_list, np.arange(20)) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(
    ("list_size", "disease_size", "overlap", "max_ratio"), [(5, 4, 2, 20), (20, 10, 4, 5), (50, 100, 22, 1.5)]
)
def test_equally_studied_mirnas_give_at_least_the_exact_tail(list_size, disease_size, overlap, max_ratio):
    """The ridge penalty makes the test more conservative for a disease with fewer miRNAs."""
    indices = np.arange(500)
    is_known = (indices >= list_size - overlap) & (indices < list_size - overlap + disease_size)
    test = WeightedTest(is_known[:, None], np.ones(500), np.ones(500))
    exact = stats.hypergeom.sf(overlap - 1, 500, disease_size, list_size)
    assert exact <= compute_p_values(test, indices < list_size)[0] <= max_ratio * exact


@pytest.mark.parametrize("in_list", [[True], [False], [True] * 4, [False] * 4, [True, False]])
def test_degenerate_background_is_not_significant(in_list):
    z_scores = build_test(np.ones((len(in_list), 1), int)).compute_z_scores(np.array(in_list), np.arange(1))
    assert -10 < z_scores[0] < 0


def test_real_thyroid_table_ranks_thyroid_cancer_first(real):
    tumours, normals = read_cohort(next(cohort for cohort in COHORTS if cohort.code == "THCA"))
    changes, p_values = compare_groups(tumours, normals)
    results = pd.DataFrame({"mirna": tumours.columns, "log2FC": changes, "padj": p_values})
    table = mirprior.enrich(results, min_fold_change=2)
    assert "Thyroid" in table["disease"][0]
    assert table["weighted_fdr"][0] < 0.05


def test_cardiac_mirnas_are_enriched_for_heart_disease(real):
    table = mirprior.enrich(["miR-1", "miR-133a", "miR-208a", "miR-208b", "miR-499a"])
    assert "Heart Diseases" in table["disease"][:3].tolist()
    assert (table["weighted_fdr"][:3] < 0.001).all()
    assert not table["depends_on_family"][:3].any()
    assert table["weighted_p"].is_monotonic_increasing


def test_disease_that_depends_on_one_family_is_marked(real):
    table = mirprior.enrich(["miR-517a", "miR-518b", "miR-520a", "miR-525", "miR-526a"])
    assert table["weighted_fdr"][0] < 0.05
    assert table["depends_on_family"].equals(table["weighted_fdr"] < 0.05)
    assert "depends_on_family" in list_visible_columns(table)
    assert count_warnings(table.attrs) == 1
    bars = mirprior.plot(table[:15], "enrichment").axes[0].patches
    assert [bool(bar.get_hatch()) for bar in bars] == table["depends_on_family"][:15].tolist()


def test_probe_for_several_mirnas_is_one_measurement():
    probe = mirprior.enrich(["/".join(NAMES[:6])], data=EVIDENCE)
    assert probe["overlap"][0] == 6
    assert probe["weighted_p"][0] > 0.05
    assert "omits 5 others" in " ".join(probe.attrs["notes"])
    assert mirprior.enrich(NAMES[:6], data=EVIDENCE)["weighted_fdr"][0] < 0.001


def test_only_a_result_without_significant_rows_has_a_warning():
    negative, positive = (mirprior.enrich(names, data=EVIDENCE).attrs for names in (NAMES[7:12], NAMES[:6]))
    assert (count_warnings(negative), count_warnings(positive)) == (1, 0)
    assert negative["notes"][0].code == "enrich.not_significant"


def test_well_studied_mirnas_are_significant_in_no_column(real):
    table = mirprior.enrich(["miR-21", "miR-155", "miR-146a", "miR-34a", "miR-145", "miR-126"])
    assert table.filter(regex="fdr|^p_|_p$").columns.tolist() == ["weighted_p", "weighted_fdr"]
    assert table["weighted_fdr"].min() > 0.05
    assert "fold_enrichment" not in list_visible_columns(table, with_details=True)
    assert "hypergeometric" not in format_methods(table)
    assert "enrichment" not in list_plots(table.drop(columns="weighted_fdr"))


def test_background_without_evidence_gives_an_empty_result():
    table = mirprior.enrich(["miR-21"], ["miR-21", "miR-22"], EVIDENCE)
    assert table.empty
    assert count_warnings(table.attrs) == 1


def test_only_the_names_of_a_background_are_read(tmp_path):
    contrasts = pd.DataFrame(
        {"miRNA": NAMES[:4], "log2FC_A": [2, 2, 0, 0], "padj_A": [0.001, 0.001, 0.9, 0.8], "log2FC_B": 1, "padj_B": 0.2}
    )
    contrasts.to_csv(path := tmp_path / "contrasts.csv", index=False)
    matrix = pd.DataFrame({"miRNA": NAMES[:4], **{name: [90, 0, 7, 300] for name in ("T1", "T2", "N1", "N2")}})
    for background in (path, contrasts, matrix):
        table = mirprior.enrich(path, background, EVIDENCE, change_column="log2FC_A")
        assert table.loc[0, ["list_size", "background_size"]].tolist() == [2, 4]


def test_sheet_applies_to_a_background_in_the_same_file(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "book.xlsx") as writer:
        for sheet, count in (("first", 10), ("second", 5)):
            rows = pd.DataFrame({"miRNA": NAMES[:count], "padj": [0.01] * 2 + [0.5] * (count - 2)})
            rows.to_excel(writer, sheet_name=sheet, index=False)
    assert mirprior.enrich(path, str(path), EVIDENCE, sheet="second")["background_size"][0] == 5


def test_error_in_the_background_names_that_parameter():
    with pytest.raises(InputError, match="In `background`"):
        mirprior.enrich(NAMES[:2], [], EVIDENCE)


def test_fold_change_threshold_is_inclusive_for_list_and_background():
    results = pd.DataFrame({"miRNA": NAMES[:4], "Fold change": [0.4, 2.5, 0.4, 2.5]})
    table = mirprior.enrich(results, data=EVIDENCE, min_fold_change=2.5)
    assert table.loc[0, ["list_size", "background_size"]].tolist() == [4, 40]


def test_raw_p_values_are_described_as_unadjusted():
    table = mirprior.enrich(pd.DataFrame({"miRNA": NAMES, "P.Value": [0.04] * 3 + [0.6] * 37}), data=EVIDENCE)
    assert "The list is the 3 rows with an unadjusted p-value below 0.05." in table.attrs["notes"]
    assert "3 miRNAs against a background of 40 (your table)." in table.attrs["notes"]


def test_rows_of_one_sequence_are_one_measurement(real):
    table = mirprior.enrich(["hsa-miR-519b-5p", "hsa-miR-519c-5p", "hsa-miR-522-5p", "hsa-miR-523-5p"])
    assert "omits 3 others" in " ".join(table.attrs["notes"])
    assert table["weighted_fdr"].min() > 0.05


def test_sample_matrix_is_rejected():
    matrix = pd.DataFrame({"miRNA": NAMES[:3], **{name: [90, 0, 7] for name in ("T1", "T2", "N1", "N2")}})
    for query in (
        lambda: mirprior.enrich(matrix, data=EVIDENCE),
        lambda: mirprior.fit(EVIDENCE).shortlist(matrix, "gout"),
    ):
        with pytest.raises(InputError, match=r"matrix of 4 samples .* needs groups"):
            query()
