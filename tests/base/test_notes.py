"""Notes, errors, text formatting and the adjustment of p-values."""

import copy
import json
import pickle
import shlex
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given, seed
from hypothesis import strategies as st

from mirprior.base.errors import InputError, ParameterError, UnresolvedNameError
from mirprior.base.notes import Note, Option, join_messages
from mirprior.base.statistics import adjust_p_values
from mirprior.base.text import format_count, format_examples, join_phrases, replace_surrogates

ERROR_TYPES = [InputError, *InputError.__subclasses__()]
USER_TEXT = st.sampled_from(["--p-column", "`top=5`", "{top}", "{Option('top')}", "{0!r}", "%s", "\\1"]) | st.text()
JSON_SCALARS = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | USER_TEXT
OPTIONS = st.builds(Option, st.sampled_from(["top", "p_column"]), JSON_SCALARS, st.sampled_from(["", "--model"]))
PARTS = st.lists(USER_TEXT | OPTIONS, max_size=6)
MESSAGES = PARTS.map(lambda parts: join_messages(" ", parts))
FIELDS = st.dictionaries(st.sampled_from(["row_count", "code", "message", "severity"]), JSON_SCALARS)
NOTES = st.builds(
    lambda message, severity, fields: Note("topic.name", message, severity, **fields),
    MESSAGES,
    st.sampled_from(["error", "warning", "notice", "info"]),
    FIELDS,
)


def round_trip_pickle(value):
    return pickle.loads(pickle.dumps(value))


def round_trip_json(note):
    return Note.from_json(json.loads(json.dumps(note.to_json())))


def assert_notes_equal(actual, expected):
    assert type(actual) is Note
    assert (actual.code, actual.severity, actual.fields) == (expected.code, expected.severity, expected.fields)
    assert (str(actual), actual.parameters) == (str(expected), expected.parameters)
    assert actual.render(Option.format_flag) == expected.render(Option.format_flag)


def test_note_is_a_string_with_a_code_and_a_severity():
    note = Note("table.skipped_rows", "Skipped rows.")
    assert note == "Skipped rows."
    assert (note.code, note.topic, note.severity, note.fields) == ("table.skipped_rows", "table", "info", {})
    assert json.dumps([note]) == '["Skipped rows."]'


def test_interpolated_variables_become_unformatted_fields():
    row_count, table, _MAX_ROWS = 12345, SimpleNamespace(name="a.csv"), 7
    note = Note("topic.name", t"{table.name!r}: {row_count:,} > {_MAX_ROWS}, by {row_count - _MAX_ROWS}", extra=1)
    assert note == "'a.csv': 12,345 > 7, by 12338"
    assert note.fields == {"name": "a.csv", "row_count": 12345, "max_rows": 7, "extra": 1}


def test_keyword_field_overrides_an_interpolated_field():
    count = 1
    assert Note("topic.name", t"{count}", count=2).fields == {"count": 2}


def test_nested_notes_and_templates_keep_their_fields_and_options():
    column, count = "p", 3
    inner = Note("inner.name", t"{column} needs {Option('p_column')}", "warning")
    hint = t"or set {Option('top', 5)} for {count}"
    note = Note("outer.name", t"{inner}, {hint}.")
    assert note == "p needs `p_column`, or set `top=5` for 3."
    assert note.render(Option.format_flag) == "p needs --p-column, or set --top 5 for 3."
    assert (note.code, note.severity) == ("outer.name", "info")
    assert (note.fields, note.parameters) == ({"column": "p", "count": 3}, {"p_column", "top"})


@seed(0)
@given(NOTES, st.lists(st.booleans(), max_size=5))
def test_nesting_depth_does_not_change_a_note(note, levels):
    message = note
    for is_note in levels:
        message = Note("inner.name", message) if is_note else t"{message}"
    assert_notes_equal(Note(note.code, message, note.severity), note)


@pytest.mark.parametrize(
    ("option", "keyword", "flag"),
    [
        (Option("p_column"), "`p_column`", "--p-column"),
        (Option("p_column", "none"), "`p_column='none'`", "--p-column none"),
        (Option("p_column", "adj p"), "`p_column='adj p'`", "--p-column 'adj p'"),
        (Option("as_filed", True), "`as_filed=True`", "--as-filed"),
        (Option("top", 0), "`top=0`", "--top 0"),
        (Option("top", 1), "`top=1`", "--top 1"),
        (Option("models", flag="--model"), "`models`", "--model"),
    ],
)
def test_option_renders_as_a_keyword_and_as_a_flag(option, keyword, flag):
    note = Note("topic.name", t"Set {option}.", "warning", count=1)
    rendered = note.render(Option.format_flag)
    assert (note, rendered) == (f"Set {keyword}.", f"Set {flag}.")
    assert (rendered.code, rendered.severity, rendered.fields) == ("topic.name", "warning", {"count": 1})


@seed(0)
@given(USER_TEXT)
def test_flag_value_is_one_shell_argument(value):
    assert shlex.split(Option("sheet", value).format_flag()) == ["--sheet", value]


@seed(0)
@given(USER_TEXT)
def test_user_text_stays_literal(text):
    for message in (text, t"{text}", join_messages(", ", [text])):
        note = Note("topic.name", message)
        assert note == note.render(Option.format_flag) == round_trip_json(note) == text
        assert not note.parameters


@seed(0)
@given(USER_TEXT, PARTS)
def test_join_messages_equals_str_join_in_each_rendering(separator, parts):
    note = Note("topic.name", join_messages(separator, parts))
    for format_option in (Option.format_keyword, Option.format_flag):
        expected = separator.join(format_option(part) if isinstance(part, Option) else part for part in parts)
        assert note.render(format_option) == expected
    assert note.fields == {}


@seed(0)
@pytest.mark.parametrize("round_trip", [round_trip_pickle, round_trip_json, copy.copy, copy.deepcopy])
@given(note=NOTES)
def test_note_round_trips(round_trip, note):
    assert_notes_equal(round_trip(note), note)


def test_note_survives_dataframe_operations():
    note = Note("topic.name", t"Set {Option('top', 5)}.", "warning", count=1)
    table = pd.DataFrame({"score": [2, 1]})
    table.attrs["notes"] = [note]
    assert_notes_equal(round_trip_pickle(table.sort_values("score").head(1)).attrs["notes"][0], note)


def test_to_json_encodes_numpy_values_and_paths():
    note = Note("topic.name", "", count=np.int64(3), scores=np.array([0.5]), path=Path("a.csv"))
    assert note.to_json()["fields"] == {"count": 3, "scores": [0.5], "path": "a.csv"}


def test_surrogates_are_replaced():
    name = "a\udcff.csv"
    assert replace_surrogates(name) == Note("topic.name", name) == Note("topic.name", t"{name}") == "a?.csv"
    assert replace_surrogates("Sjögren") == "Sjögren"


def test_error_codes_are_unique():
    assert len({error_type.code for error_type in ERROR_TYPES}) == len(ERROR_TYPES)


def test_error_is_a_value_error_with_a_note():
    top = -1
    error = ParameterError(t"{Option('top')} is {top}.", minimum=1)
    assert isinstance(error, ValueError)
    assert str(error) == "`top` is -1."
    assert error.note.render(Option.format_flag) == "--top is -1."
    assert (error.note.code, error.note.severity) == ("parameter", "error")
    assert error.note.fields == {"top": -1, "minimum": 1}


@seed(0)
@given(st.sampled_from(ERROR_TYPES), NOTES)
def test_error_round_trips(error_type, message):
    error = error_type(message)
    for restored in (round_trip_pickle(error), copy.deepcopy(error)):
        assert (type(restored), str(restored)) == (error_type, str(message))
        assert_notes_equal(restored.note, error.note)
    assert round_trip_json(error.note).render(Option.format_flag) == message.render(Option.format_flag)


@pytest.mark.parametrize("round_trip", [round_trip_pickle, copy.deepcopy])
def test_unresolved_name_error_keeps_its_choices(round_trip):
    error = round_trip(UnresolvedNameError("AD is ambiguous.", ["Alzheimer Disease", "Dermatitis, Atopic"]))
    assert list(error.choices) == error.note.fields["choices"] == ["Alzheimer Disease", "Dermatitis, Atopic"]
    assert round_trip_json(error.note).fields["choices"] == list(error.choices)


@pytest.mark.parametrize(("count", "expected"), [(0, "0 rows"), (1, "1 row"), (1234, "1,234 rows")])
def test_format_count(count, expected):
    assert format_count(count, "row") == expected


@pytest.mark.parametrize(
    ("items", "expected"),
    [
        ([], ""),
        (["a", "b"], "'a', 'b'"),
        (dict.fromkeys("abc"), "'a', 'b' and 1 more"),
        (["a"] * 1002, "'a', 'a' and 1,000 more"),
        (["a" * 41], repr("a" * 40)),
    ],
)
def test_format_examples(items, expected):
    assert format_examples(items, limit=2, quote=repr) == expected


@pytest.mark.parametrize(("phrases", "expected"), [("", ""), ("a", "a"), ("ab", "a and b"), ("abc", "a, b and c")])
def test_join_phrases(phrases, expected):
    assert join_phrases(list(phrases)) == expected


@seed(0)
@given(st.lists(st.floats(0, 1) | st.sampled_from([np.nan, 0.01, 0.05]), max_size=30))
@example([])
@example([np.nan])
@example([0.5, np.nan])
@example([0.0, 1.0])
def test_adjust_p_values_equals_the_reference_loop(p_values):
    tested = sorted(p_value for p_value in p_values if not np.isnan(p_value))

    def adjust_p_value(p_value):
        bounds = [other * len(tested) / rank for rank, other in enumerate(tested, 1) if other >= p_value]
        return min(bounds, default=np.nan)

    array = np.array(p_values)
    np.testing.assert_allclose(adjust_p_values(array), list(map(adjust_p_value, p_values)), atol=1e-15)
    np.testing.assert_array_equal(array, p_values)
