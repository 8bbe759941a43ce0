from mirprior.evaluation.reproduce import LEAK_FREE, PAPER, drmda, nlpmmda
from mirprior.report.page import render_report


def test_nlpmmda_reproduction_matches_the_published_auc(real):
    title, findings, tables = nlpmmda.reproduce_paper(quick=True)
    row = tables[2].set_index("model").loc["NLPMMDA"]
    assert abs(row["AUC, pair left in"] - 0.9739) <= 0.02
    assert row[f"top-1 precision, {LEAK_FREE}"] >= 0.71
    assert render_report(title, tables, findings).count("<img") == 4


def test_drmda_reproduction_matches_the_published_aucs(real):
    _, findings, (folds, cases, *_) = drmda.reproduce_paper(quick=True, jobs=1)
    assert ((folds[PAPER] - folds["printed"]).dropna().abs() <= 0.03).all()
    assert (cases[LEAK_FREE][:3] >= 40).all()
    assert cases["popularity"][:3].tolist() == [44, 45, 44]
    assert "popularity" in findings[0]
