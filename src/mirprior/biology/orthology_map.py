"""Mapping of mouse and rat mature miRNAs to human orthologues by sequence. A shared name is never evidence."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from mirprior.biology.genes import map_human_genes
from mirprior.biology.sequences import Alignment, SequenceIndex, get_seed
from mirprior.names.mirbase import Hairpin, MatureMirna, MirBase
from mirprior.sources.reference.mirgenedb import MirGeneDb

_MAX_MISMATCHES = 2
"""Per arm, between orthologues that MirGeneDB does not link. A higher limit confuses the members of a family."""

type Counterparts = Mapping[str, MatureMirna | None]
"""By the pooled name of each human orthologue: its mature miRNA, or None if miRBase lists none on that arm."""


class OrthologyMapper:
    def __init__(self, mirbase: MirBase, database: MirGeneDb) -> None:
        self._mirbase = mirbase
        self._human_genes = map_human_genes(database, mirbase)
        self._mouse_index = SequenceIndex((entry, entry.sequence) for entry in database.mouse)
        self._human_index: SequenceIndex[tuple[str, MatureMirna]] = SequenceIndex(
            ((name, mature), mature.sequence) for name, mirna in mirbase.mirnas.items() for mature in mirna.mature
        )

    def map_matures(self, hairpins: Iterable[Hairpin]) -> dict[MatureMirna, Counterparts]:
        """Return the human counterparts of each mature miRNA of `hairpins`, which are of one species."""
        names_by_mature: dict[MatureMirna, list[str]] = defaultdict(list)
        for hairpin in hairpins:
            names = self._find_orthologues(hairpin)
            for mature in hairpin.mature_mirnas:
                names_by_mature[mature] += names
        return {mature: self._find_counterparts(mature, names) for mature, names in names_by_mature.items()}

    def _find_orthologues(self, hairpin: Hairpin) -> list[str]:
        """Return pooled human names. MirGeneDB takes precedence for its genes, even if it lists no human orthologue."""
        if genes := self._find_mouse_genes(hairpin):
            return [self._human_genes[human] for gene in genes for human in self._find_human_genes(gene)]
        return self._find_by_sequence(hairpin)

    def _find_human_genes(self, gene: str) -> list[str]:
        """Return `gene`, or its duplicates in the human lineage, which have a suffix: Mir-154-P4 is P4a and P4b."""
        if gene in self._human_genes:
            return [gene]
        return [human for human in self._human_genes if human[:-1] == gene and human[-1].isalpha()]

    def _find_by_sequence(self, hairpin: Hairpin) -> list[str]:
        """Return the nearest human miRNAs with the same seed on the same arm, and at most one mismatch per such arm."""
        alignments: dict[str, dict[str, Alignment]] = defaultdict(dict)
        for mature in hairpin.mature_mirnas:
            for alignment, (name, human) in self._human_index.find_matches(mature.sequence, _MAX_MISMATCHES):
                if human.arm == mature.arm and get_seed(human.sequence) == get_seed(mature.sequence):
                    alignments[name].setdefault(mature.arm, alignment)
        return _find_nearest({name: arms for name, arms in alignments.items() if _count_mismatches(arms) <= len(arms)})

    def _find_mouse_genes(self, hairpin: Hairpin) -> list[str]:
        """Return the mouse genes of MirGeneDB that encode the mature miRNAs of `hairpin`, approximately for a rat."""
        max_mismatches = 0 if hairpin.name.startswith("mmu-") else _MAX_MISMATCHES
        alignments: dict[str, dict[str, Alignment]] = defaultdict(dict)
        for mature in hairpin.mature_mirnas:
            for alignment, entry in self._mouse_index.find_matches(mature.sequence, max_mismatches):
                if entry.arm == mature.arm and (alignment.mismatches == 0 or alignment.shift == 0):
                    alignments[entry.gene].setdefault(mature.arm, alignment)
        return _find_nearest(alignments)

    def _find_counterparts(self, mature: MatureMirna, names: Sequence[str]) -> Counterparts:
        """Return the best-aligned counterparts of `mature` among the human miRNAs `names`, or all if none aligns.

        Genomic copies of one mature miRNA may be orthologues of different genes: mouse let-7c-2 is human let-7a-3.
        """
        matches = [
            (alignment, name, human)
            for alignment, (name, human) in self._human_index.find_matches(mature.sequence, len(mature.sequence))
            if name in names and human.arm == mature.arm
        ]
        if matches:
            return dict(sorted((name, human) for alignment, name, human in matches if alignment == matches[0][0]))
        return {
            name: next((human for human in self._mirbase.mirnas[name].mature if human.arm == mature.arm), None)
            for name in sorted(set(names))
        }


def _count_mismatches(by_arm: Mapping[str, Alignment]) -> int:
    return sum(alignment.mismatches for alignment in by_arm.values())


def _find_nearest(alignments: Mapping[str, Mapping[str, Alignment]]) -> list[str]:
    """Return the best-aligned of the candidates that match on the most arms. Paralogues often differ on one arm."""
    distances = {}
    for candidate, by_arm in alignments.items():
        end_offset = sum(alignment.shift + alignment.overhang for alignment in by_arm.values())
        distances[candidate] = (-len(by_arm), _count_mismatches(by_arm), end_offset)
    min_distance = min(distances.values(), default=None)
    return [candidate for candidate, distance in distances.items() if distance == min_distance]
