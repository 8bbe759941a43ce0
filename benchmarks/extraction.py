"""The accuracy and the speed of extraction. docs/pubmed.md has the figures.

python benchmarks/extraction.py agreement FILE...   findings against curated pairs, on PubMed files or a TSV
python benchmarks/extraction.py coverage FILE...    the mined pairs that the curated sources lack
python benchmarks/extraction.py types FILE...       types, on HMDD's later papers
python benchmarks/extraction.py speed FILE...       throughput and peak memory, on copies with new PMIDs
"""

import argparse
import gzip
import hashlib
import io
import re
import resource
import tempfile
import time
from collections import defaultdict
from itertools import count, cycle, islice
from pathlib import Path
from statistics import mean

import pandas as pd

import mirprior
from mirprior.data.entity_index import EntityIndex, get_direct_columns
from mirprior.literature.extract import read_records
from mirprior.literature.extraction.evidence_types import TypeClassifier, fit_classifier, read_hmdd_examples
from mirprior.literature.extraction.extractor import Extractor
from mirprior.literature.extraction.pair import FINDING
from mirprior.literature.pubmed.record import Record
from mirprior.names.mesh_file import get_vocabulary
from mirprior.sources.reference.mirbase import load_local_mirbase
from mirprior.tables.codes import EVIDENCE_TYPES, UNTYPED

MIN_TEST_PMID = 27_500_000
"""Mid 2016. The type classifier is trained on lower PMIDs, and tested on the others."""


def assign_split(pmid):
    """Return the fixed half that `pmid` is in, so that rules can be tuned on one and measured on the other."""
    return "first" if hashlib.sha256(str(pmid).encode()).digest()[0] % 2 else "second"


def load_records(path):
    if path.suffix == ".tsv":
        table = pd.read_csv(path, sep="\t", keep_default_na=False)
        return [Record(row.PMID, row.Year, row.Title, row.Abstract) for row in table.itertuples()]
    return [entry for entry in read_records(io.BytesIO(path.read_bytes()), path.name) if isinstance(entry, Record)]


class CuratedPairs:
    """HMDD 3.2 and miRExplorer. A pair matches under the same disease, a direct parent or a direct child."""

    def __init__(self):
        data = mirprior.load(["hmdd-3.2", "mirexplorer"])
        self.lineages = {disease.key: disease.lineage for disease in data.disease_records}
        self.pairs = defaultdict(set)
        rows = data.all_records
        for pmid, mirna, disease in zip(rows.pmid.tolist(), rows.mirna, rows.disease, strict=True):
            self.pairs[pmid].add((data.mirna_records[mirna].key, data.disease_records[disease].key))

    def is_match(self, pair, curated):
        mirna, disease = curated
        if pair.mirna != mirna:
            return False
        is_same_or_parent = self.lineages[disease].get(pair.disease_id) in (0, 1)
        return is_same_or_parent or disease in get_vocabulary().get_parents(pair.disease_id)

    def compute_precision_recall(self, pairs_by_pmid):
        is_correct, is_recalled = [], []
        for pmid, pairs in pairs_by_pmid.items():
            is_correct += [any(self.is_match(pair, curated) for curated in self.pairs[pmid]) for pair in pairs]
            is_recalled += [any(self.is_match(pair, curated) for pair in pairs) for curated in self.pairs[pmid]]
        return sum(is_correct) / max(len(is_correct), 1), sum(is_recalled) / len(is_recalled)


def measure_coverage(paths):
    """Return, for each file, the distinct pairs of its findings and the fraction that the curated sources lack."""
    index, extractor = EntityIndex(mirprior.load(["hmdd-3.2", "mirexplorer"])), Extractor.from_local_data()
    rows = []
    for path in paths:
        extracted = (pair for record in load_records(path) for pair in extractor.extract_pairs(record))
        pairs = {(pair.mirna, pair.disease_id) for pair in extracted if pair.level == FINDING}
        is_missing = []
        for mirna, disease_id in pairs:
            columns = get_direct_columns(index.data, index.resolve_disease(disease_id))
            row = index.row_by_key.get(mirna)
            is_missing.append(row is None or not index.data.matrix[row, columns].any())
        rows.append({"file": path.name, "pairs": len(pairs), "missing": mean(is_missing)})
    return pd.DataFrame(rows)


def measure_agreement(paths):
    reference = CuratedPairs()
    extractor = Extractor(load_local_mirbase(), None)
    rows = []
    for path in paths:
        records = [record for record in load_records(path) if record.pmid in reference.pairs]
        for split in ("first", "second"):
            papers = [record for record in records if assign_split(record.pmid) == split]
            pairs = {paper.pmid: extractor.extract_pairs(paper) for paper in papers}
            titles = [paper._replace(abstract="") for paper in papers]
            rules = {
                "both in the title": {title.pmid: extractor.extract_pairs(title) for title in titles},
                "findings": {pmid: [pair for pair in pairs[pmid] if pair.level == "finding"] for pmid in pairs},
                "findings and mentions": pairs,
            }
            for rule, pairs_by_pmid in rules.items():
                rows.append((path.name, split, len(papers), rule, *reference.compute_precision_recall(pairs_by_pmid)))
    return pd.DataFrame(rows, columns=["file", "part", "papers", "rule", "precision", "recall"])


class TopTypeClassifier(TypeClassifier):
    def predict_type(self, text):
        probabilities = self.predict_probabilities(text)
        return max(EVIDENCE_TYPES, key=probabilities.get)


def measure_type_precision(paths):
    """A type is correct if HMDD assigns it to that paper. Papers whose only type is "other" are excluded."""
    examples = read_hmdd_examples()
    examples = examples.assign(pmid=pd.to_numeric(examples["pmid"], errors="coerce"))
    train = examples[examples["pmid"] < MIN_TEST_PMID]
    test = examples[(examples["pmid"] >= MIN_TEST_PMID) & (examples["type"] != UNTYPED)]
    parameters = fit_classifier(train)
    majority_type = train["type"][train["type"] != UNTYPED].mode()[0]
    curated = test.groupby("pmid")["type"].agg(set).to_dict()
    sentences = test.drop_duplicates(["pmid", "sentence"])[["pmid", "sentence"]].to_numpy()
    papers = [record for path in paths for record in load_records(path) if record.pmid in curated]

    rows = []
    for rule, classifier in (
        ("top-1", TopTypeClassifier(parameters)),
        ("empty if in doubt", TypeClassifier(parameters)),
    ):
        extractor = Extractor(load_local_mirbase(), classifier)
        findings = [pair for paper in papers for pair in extractor.extract_pairs(paper) if pair.level == "finding"]
        predictions = {
            "HMDD's sentences": [(pmid, classifier.predict_type(sentence)) for pmid, sentence in sentences],
            "findings in abstracts": [(pair.pmid, pair.type) for pair in findings],
        }
        for text, cases in predictions.items():
            typed = [(pmid, evidence_type) for pmid, evidence_type in cases if evidence_type]
            precision = mean(evidence_type in curated[pmid] for pmid, evidence_type in typed)
            baseline = mean(majority_type in curated[pmid] for pmid, _ in typed)
            rows.append((text, rule, len(cases), len(typed) / len(cases), precision, baseline))
    return pd.DataFrame(rows, columns=["text", "rule", "cases", "given a type", "precision", f"always {majority_type}"])


def measure_speed(paths, record_count):
    rows = []
    for path in paths:
        with tempfile.TemporaryDirectory() as directory:
            copies_path = Path(directory) / "copies.gz"
            _write_copies(path, copies_path, record_count)
            mirprior.extract(path)  # Train and cache the type classifier before timing.
            start_time = time.process_time()
            mirprior.extract(copies_path)
            seconds = time.process_time() - start_time
        peak_megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        rows.append((path.name, record_count, round(record_count / seconds), round(peak_megabytes)))
    return pd.DataFrame(rows, columns=["file", "records", "records a second", "peak MB"])


def _write_copies(path, copies_path, record_count):
    is_xml = ".xml" in path.suffixes
    content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    pattern = rb"<PubmedArticle>.*?</PubmedArticle>" if is_xml else rb"PMID- .*?(?=PMID- |\Z)"
    entries = islice(cycle(re.findall(pattern, content, re.DOTALL)), record_count)
    with gzip.open(copies_path, "wb", compresslevel=1) as stream:
        stream.write(b"<PubmedArticleSet>" if is_xml else b"")
        for pmid, entry in zip(count(1), entries):
            stream.write(re.sub(rb'(<PMID Version="\d+">|PMID- )\d+', rb"\g<1>%d" % pmid, entry, count=1))
        stream.write(b"</PubmedArticleSet>" if is_xml else b"")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=["agreement", "coverage", "types", "speed"])
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--records", type=int, default=200_000)
    arguments = parser.parse_args()
    if arguments.measure == "speed":
        result = measure_speed(arguments.files, arguments.records)
    elif arguments.measure == "coverage":
        result = measure_coverage(arguments.files)
    elif arguments.measure == "types":
        result = measure_type_precision(arguments.files)
    else:
        result = measure_agreement(arguments.files)
    print(result.round(3).to_string(index=False))
