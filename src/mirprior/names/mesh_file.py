"""A user-supplied MeSH release, as a tree file or descriptor XML, which overrides the bundled one."""

import gzip
import zlib
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import IO, cast
from xml.etree import ElementTree

from mirprior.base.cache import compute_digest, get_or_compute
from mirprior.base.environment import get_mesh_path
from mirprior.base.errors import FileAccessError, FormatError
from mirprior.base.files import Bundle
from mirprior.names.disease_key import compute_search_key
from mirprior.names.vocabulary import Vocabulary, derive_parents, is_disease_tree, is_mesh, load_bundled_vocabulary

type Descriptor = tuple[str, list[str], list[str]]
"""The ID (empty in a tree file), the heading followed by the other names, and the tree numbers."""


def get_vocabulary() -> Vocabulary:
    """Return the vocabulary of the file in MIRPRIOR_MESH if it is set, and otherwise the bundled one."""
    return read_mesh(path) if (path := get_mesh_path()) else load_bundled_vocabulary()


@lru_cache(maxsize=2)
def read_mesh(path: Path) -> Vocabulary:
    """Return the headings and hierarchy in `path`, with the bundled synonyms and the concepts that the file lacks."""
    try:
        checksum = compute_digest(path.read_bytes())
        descriptors = get_or_compute("mesh", checksum, lambda: Bundle(_read_descriptors(path))).meta
    except (OSError, EOFError, zlib.error, ElementTree.ParseError) as error:
        error_type = FileAccessError if getattr(error, "errno", None) else FormatError  # BadGzipFile has none.
        raise error_type(t"Cannot read the MeSH file {path}: {error}. Check MIRPRIOR_MESH.") from error
    if not descriptors:
        raise FormatError(t"{path} has no MeSH diseases. MIRPRIOR_MESH takes a tree file or descriptor XML.")

    bundled = load_bundled_vocabulary()
    headings, concept_index = dict(bundled.headings), dict(bundled.concepts_by_key)
    tree_numbers: dict[str, list[str]] = {}
    for concept, names, numbers in descriptors:
        if not concept:
            known = concept_index.get(compute_search_key(names[0]), "")
            concept = known if is_mesh(known) and known not in tree_numbers else names[0].replace(" ", "_")
        headings[concept], tree_numbers[concept] = names[0], numbers
        concept_index.update(dict.fromkeys(map(compute_search_key, names), concept))
    sources = (f"MeSH from {path.name} ({checksum[:12]})", *bundled.sources[1:])
    return Vocabulary(sources, headings, {**bundled.parents, **derive_parents(tree_numbers)}, concept_index)


def _read_descriptors(path: Path) -> list[Descriptor]:
    with cast(IO[bytes], gzip.open(path) if path.suffix == ".gz" else path.open("rb")) as stream:
        parse = _parse_xml if b"<" in stream.read(8) else _parse_tree_file
        stream.seek(0)
        return [
            (identifier, names, disease_numbers)
            for identifier, names, numbers in parse(stream)
            if (disease_numbers := list(filter(is_disease_tree, numbers)))
        ]


def _parse_tree_file(stream: IO[bytes]) -> Iterator[Descriptor]:
    numbers_by_heading = defaultdict(list)
    for line in stream.read().decode(errors="replace").splitlines():
        heading, separator, number = line.strip().rpartition(";")
        if separator:
            numbers_by_heading[heading].append(number)
    return (("", [heading], numbers) for heading, numbers in numbers_by_heading.items())


def _parse_xml(stream: IO[bytes]) -> Iterator[Descriptor]:
    for _, element in ElementTree.iterparse(stream):
        if element.tag == "DescriptorRecord":
            entry_terms = element.iterfind("ConceptList/Concept[@PreferredConceptYN='Y']/TermList/Term/String")
            yield (
                element.findtext("DescriptorUI", ""),
                [element.findtext("DescriptorName/String", ""), *(term.text or "" for term in entry_terms)],
                [number.text or "" for number in element.iterfind("TreeNumberList/TreeNumber")],
            )
            element.clear()
