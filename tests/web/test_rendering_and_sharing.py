import pytest
from hypothesis import given
from hypothesis import strategies as st

from mirprior.base.notes import Note, Option
from mirprior.tables.io.files import Upload
from mirprior.tables.results import read_results
from mirprior.web.rendering import format_percent, render_message
from mirprior.web.sharing import WITHHELD, format_names_file, get_shareable_name

UNRESOLVED = {"mature": "", "resolved_mirna": "", "arm": ""}


@given(
    st.sampled_from(["hsa-miR-21-5p", "mmu-miR-21a", "miR-21 MIMAT0000076", "U6", "novel_1", ""]),
    st.sampled_from(" _-|,\n("),
    st.sampled_from(["P017", "Smith", "relapsed 2021", "bed 12"]),
)
def test_free_text_in_a_label_is_never_shared(name, separator, note):
    for label in (f"{name}{separator}{note}", f"{note}{separator}{name}"):
        assert get_shareable_name(label, UNRESOLVED) == WITHHELD
        assert get_shareable_name(label, {"mature": "", "resolved_mirna": "hsa-mir-21", "arm": "5p"}) == "hsa-mir-21-5p"


@given(st.lists(st.sampled_from(["miR-21", "miR 155", "hsa-mir-34b/hsa-mir-34c", "U6", "novel_1", WITHHELD])))
def test_shared_file_round_trips(extra_names):
    names = [*extra_names, "hsa-let-7a-5p", *extra_names]
    assert read_results(Upload("names.txt", format_names_file(names))).labels == names


@pytest.mark.parametrize(("probability", "expected"), [(0.378, "38%"), (0.004, "<1%"), (1, "100%"), (None, "")])
def test_percentages_are_rounded_to_integers(probability, expected):
    assert format_percent(probability) == expected


def test_message_uses_control_labels_and_escapes_markup():
    note = Note("example", t"Give {Option('p_column')} `<i>`")
    assert render_message(note) == "Give “P-value column” <code>&lt;i&gt;</code>"


def test_user_text_that_looks_like_a_flag_stays_literal():
    assert render_message(Note("example", t"No column {'--sheet'}")) == "No column --sheet"
