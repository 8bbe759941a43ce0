"""In any layout, each miRNA of a file is a row of the result or is reported as skipped."""

import csv
import io
import random
import re
import textwrap

import openpyxl
import pytest

from mirprior.tables.io.files import Upload
from mirprior.tables.results import read_results

PROSE_PREFIXES = [
    "In the tumours, 14 miRNAs were differentially expressed, including ",
    "Of the tested miRNAs, we selected ",
    "In serum, plasma and urine, we measured ",
    "However, the panel had ",
    "These miRNAs were validated by qPCR: ",
]
PROSE_SUFFIXES = [".", ", compared with normal tissue.", ", respectively.", " (P < 0.05, n = 20).", " in 20 patients."]


class LayoutGenerator:
    """Generates a random file, and records the names that it contains."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.numbers = iter(self.random.sample(range(1, 5000), 500))
        self.records = {}
        """Each name that must become a row, with its log2 fold change if it has one."""
        self.note_names = []
        """The names in titles, notes and hidden sheets."""

    def draw_bool(self):
        return self.random.random() < 0.35

    def generate_name(self):
        spelling = self.random.choice(["hsa-miR-{}-5p", "miR-{}", "hsa-mir-{}a", "hsa.miR.{}.3p", "MIR{}"])
        return spelling.format(next(self.numbers))

    def add_record(self, change=None):
        name = self.generate_name()
        self.records[name] = change
        return name

    def add_note(self, sentence):
        self.note_names.append(self.generate_name())
        return [sentence.format(self.note_names[-1])]

    def generate_block(self, headers):
        rows = [list(headers.values())]
        for rank in range(self.random.randint(1, 6)):
            change = self.random.choice([-3.5, -0.25, 0.75, 2.5])
            name = self.add_record(change if "change" in headers else None)
            cells = {"name": name, "change": change, "p": self.random.choice([0.01, "NA", "<0.05"])}
            cells |= {"rank": rank + 1, "note": self.random.choice(["#N/A", "seen, twice", "", "new"])}
            rows.append([cells[role] for role in headers])
            if self.draw_bool() and self.draw_bool():
                rows.append([(cells | {"name": "U6"})[role] for role in headers])
        return rows

    def generate_table(self):
        headers = {"rank": "#", "name": self.random.choice(["miRNA", "ID", "Name", "Mature miRNA"])}
        headers |= {"change": "log2FC", "p": "FDR", "note": "note"}
        headers = {role: header for role, header in headers.items() if role == "name" or not self.draw_bool()}
        rows = self.generate_block(headers)
        if self.draw_bool():
            right_block = self.generate_block(headers)
            gap = [""] if self.draw_bool() else []
            blank = [""] * len(headers)
            height = max(len(rows), len(right_block))
            rows, right_block = (part + [blank] * (height - len(part)) for part in (rows, right_block))
            rows = [left + gap + right for left, right in zip(rows, right_block, strict=True)]
        elif self.draw_bool():
            if len(headers) > 1 and self.draw_bool():
                headers = dict(self.random.sample(sorted(headers.items()), len(headers)))
            rows += [[], ["Second cohort of patients"], *self.generate_block(headers)]
        if self.draw_bool():
            rows.insert(0, self.add_note(self.random.choice(["Table 1. Levels relative to {}", "# reference: {}"])))
        if self.draw_bool():
            rows.append(self.add_note("Values were normalised to {} in each run."))
        return rows

    def generate_text(self):
        stream = io.StringIO()
        csv.writer(stream, delimiter=self.random.choice(",;\t")).writerows(self.generate_table())
        return stream.getvalue().encode(self.random.choice(["utf-8", "utf-16", "cp1252"]))

    def generate_workbook(self):
        workbook = openpyxl.Workbook()
        for number in range(self.random.randint(1, 3)):
            sheet = workbook.create_sheet(f"Part {number}")
            for row in self.generate_table():
                sheet.append(row)
        if self.draw_bool():
            workbook.create_sheet("README", 0).append(self.add_note("Spiked with {}"))
        if self.draw_bool():
            hidden = workbook.create_sheet("old")
            hidden.append(self.add_note("{}"))
            hidden.sheet_state = "hidden"
        stream = io.BytesIO()
        workbook.save(stream)
        return stream.getvalue()

    def generate_pasted_list(self):
        lines = []
        for number in range(1, self.random.randint(2, 6)):
            names = [
                self.add_record() + self.random.choice(["", "", " (up)"]) for _ in range(self.random.randint(1, 4))
            ]
            line = self.random.choice([", ", "; ", " ", " and ", "\t", ","]).join(names)
            start = self.random.choice(["", "", f"{number}. ", "• ", "Serum: ", "We then measured "])
            lines.append(start + line + self.random.choice(["", ".", ","]))
        return "\n".join(lines).encode()

    def generate_wrapped_prose(self):
        sentences = []
        for _ in range(self.random.randint(1, 3)):
            *names, last = (self.add_record() for _ in range(self.random.randint(2, 12)))
            prefix = self.random.choice(PROSE_PREFIXES)
            conjunction = self.random.choice([", ", " and ", ", and "])
            sentences.append(prefix + ", ".join(names) + conjunction + last + self.random.choice(PROSE_SUFFIXES))
        text = " ".join(sentences)
        width = self.random.randint(8, 120)
        if (
            self.draw_bool()
        ):  # Word processors also break after a hyphen that precedes a digit, which textwrap does not.
            lines = [""]
            for chunk in re.split(r"(?<=[- ])", text):
                if lines[-1] and len(lines[-1] + chunk) > width:
                    lines.append("")
                lines[-1] += chunk
        else:
            lines = textwrap.wrap(text, width, break_long_words=False, break_on_hyphens=self.draw_bool())
        return self.random.choice(["\n", "\r\n"]).join(lines).encode()


@pytest.mark.parametrize(
    ("method", "seed_count"), [("generate_text", 400), ("generate_pasted_list", 400), ("generate_workbook", 60)]
)
def test_every_mirna_is_read_or_reported(method, seed_count):
    for seed in range(seed_count):
        generator = LayoutGenerator(seed)
        results = read_results(Upload("file", getattr(generator, method)()))
        assert set(generator.records) <= set(results.labels), seed
        assert set(generator.note_names) <= {*results.labels, *results.skipped_names}, seed
        assert all(name in " ".join(results.parse_report) for name in results.skipped_names[:5]), seed
        for name, change in generator.records.items():
            assert results.labels.count(name) == 1, seed
            if change is not None:
                assert results.log2_fold_change[results.labels.index(name)] == change, seed


def test_wrapped_prose_keeps_every_name_in_order():
    for seed in range(1500):
        generator = LayoutGenerator(seed)
        content = generator.generate_wrapped_prose()
        assert read_results(Upload("file", content)).labels == list(generator.records), (seed, content)
