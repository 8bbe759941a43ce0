"""The error for a disease name that does not resolve."""

from collections.abc import Callable

from mirprior.base.errors import UnresolvedNameError
from mirprior.names.diseases import Disease, build_disease, resolve_disease, suggest_diseases


def require_disease(text: str) -> Disease:
    """Return the vocabulary's disease that `text` names, or raise `UnresolvedNameError`."""
    if not (match := resolve_disease(text)).id:
        raise build_disease_error(text, match.choices)
    return build_disease(match.id)


def build_disease_error(
    text: str, choices: tuple[str, ...], count_evidence: Callable[[str], int] = lambda _: 0
) -> UnresolvedNameError:
    """Return the error for an ambiguous `text` with its `choices`, or else for an unknown one, with suggestions."""
    if choices:
        return UnresolvedNameError(t"{text!r} is ambiguous. Give the full name: {'; '.join(choices)}?", choices)
    choices = tuple(suggest_diseases(text, count_evidence=count_evidence))
    hint = f"Did you mean: {'; '.join(choices)}?" if choices else "Try its MeSH heading or id, such as D008175."
    return UnresolvedNameError(t"Unknown disease {text[:100]!r}. {hint}", choices)
