"""Assignment of a row that names a miRNA family, such as mir-29, to members of the family."""

import re

from mirprior.names.mirbase import Family

# After "miR-29a": the further letters of "/b/c", ", -b and -c" or ", b, c". A lone "a" may be the article.
_FURTHER_LETTERS = r"(?:-\d|-[35]p)*((?:(?:/|,|,? (?:and |or )?-)[a-z]\b|,? (?:and |or )?[b-z]\b)*)"
_DASHES = re.compile("[\N{HYPHEN}-\N{HORIZONTAL BAR}\N{MINUS SIGN}]")


def select_members(name: str, family: Family, sentence: str, pmid: int) -> list[str]:
    """Return the members that `sentence` names, or else those that had the name `name` at the time of `pmid`."""
    if named := find_named_members(name, family, sentence):
        return named
    if 0 < pmid < family.renamed_at_pmid and "famil" not in sentence.lower():
        return list(family.renamed_members)
    return []


def find_named_members(name: str, family: Family, sentence: str) -> list[str]:
    number = name.rpartition("-")[2]
    pattern = rf"(?<![\d.]){number}([a-z]{{1,2}})(?![a-z]){_FURTHER_LETTERS}"
    letters = set()
    for first, further in re.findall(pattern, _DASHES.sub("-", sentence.lower())):
        letters.update([first, *re.findall(r"\b[a-z]\b", further)])
    return [member for member in family.members if member.removeprefix(name) in letters]
