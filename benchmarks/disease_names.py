"""The accuracy of name resolution on disease names from the literature: python benchmarks/disease_names.py"""

from collections import Counter
from pathlib import Path

from mirprior.names.disease_key import compute_search_key
from mirprior.names.diseases import resolve_disease, suggest_diseases

NAMES_PATH = Path(__file__).with_suffix(".tsv")
OUTCOMES = ("correct resolution", "correct suggestion", "incorrect suggestion", "incorrect resolution", "no suggestion")


def classify_outcome(text: str, expected_names: list[str]) -> tuple[str, str]:
    """Return one of `OUTCOMES`, and the resolved or first suggested name. A concept named `text` is correct too."""
    expected_keys = {compute_search_key(name) for name in [text, *expected_names]}
    match = resolve_disease(text)
    names = [match.name] if match.id else match.choices or suggest_diseases(text)
    if not names:
        return "no suggestion", ""
    correctness = "correct" if compute_search_key(names[0]) in expected_keys else "incorrect"
    return f"{correctness} {'resolution' if match.id else 'suggestion'}", names[0]


def main() -> None:
    counts: Counter[str] = Counter()
    for line in NAMES_PATH.read_text(encoding="utf-8").splitlines():
        if line and not line.startswith("#"):
            text, expected_names = line.split("\t")
            outcome, name = classify_outcome(text, expected_names.split("; "))
            counts[outcome] += 1
            if outcome not in OUTCOMES[:2]:
                print(f"{outcome}: {text} -> {name}")
    print()
    for outcome in OUTCOMES:
        print(f"{outcome:<25}{counts[outcome]:>4} of {counts.total()}")


if __name__ == "__main__":
    main()
