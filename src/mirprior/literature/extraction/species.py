"""Detection of the species that a paper studies."""

from collections.abc import Sequence

HUMAN = "human"
RODENTS = ("mouse", "rat")
OTHER_ANIMAL = "other"
PLANT = "plant"

_KEYWORDS = {
    HUMAN: "human humans patient patients women men children volunteers participants hsa xenograft xenografts nude",
    "mouse": "mouse mice murine mmu",
    "rat": "rat rats rno",
    OTHER_ANIMAL: """chicken chickens broiler broilers hens duck ducks goose geese pig pigs piglets porcine swine bovine
        cattle cow cows calves yak buffalo goat goats sheep ovine canine dog dogs feline cats equine horses fish
        zebrafish carp tilapia trout salmon flounder teleost shrimp crab oyster drosophila elegans silkworm crustacean
        insect insects mosquito mosquitoes heifer heifers steers bulls holstein ewes lambs sows boars gilts mares foals
        stallions ponies donkeys camels spaniel spaniels retrievers terriers beagle beagles bulldogs puppies kittens
        chicks turkeys quail pigeons poultry livestock bta ssc gga""",
    PLANT: """plants arabidopsis rice maize wheat barley soybean tomato potato cotton brassica populus nicotiana oryza
        medicago seedlings""",
}
"""In order of precedence."""
_SPECIES_BY_KEYWORD = {
    word: species for species, text in _KEYWORDS.items() for word in f"{text} {text.title()}".split()
}
_MEDICAL_SUBJECTS = frozenset({"patients", "mice", "rats", "Mice", "Rats"})
"""In a paper with one of these, a title's "fish oil" or "black rice" is a treatment."""


def detect_species(title_tokens: Sequence[str], tokens: Sequence[str], headings: Sequence[str]) -> str:
    """Return the species of the title, or else that of the whole record, in which human takes precedence, or ""."""
    title_species = _match_species(title_tokens)
    if title_species in (HUMAN, *RODENTS) or (title_species and _MEDICAL_SUBJECTS.isdisjoint(tokens)):
        return title_species
    return _match_species([*tokens, *headings])


def _match_species(tokens: Sequence[str]) -> str:
    matches = {_SPECIES_BY_KEYWORD[word] for word in _SPECIES_BY_KEYWORD.keys() & tokens}
    return next((species for species in _KEYWORDS if species in matches), "")
