"""Tables for Excel, and schemas for Gemini."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.adapters.models.remote.gemini_schema import fit_schema
from bot.features.research.task_files import read_rows, table_bytes


def reread(rows):
    return read_rows(table_bytes(rows, ",").decode(), ",")


@pytest.mark.parametrize("cell", ["=1+1", "+81 3 1234", "-2+3", "@SUM(A1)", " =A1", "\t=A1", "＝1＋1"])
def test_what_looks_like_a_formula_stays_text(cell):
    assert reread([[cell]]) == [[f"'{cell}"]]


@pytest.mark.parametrize("cell", ["9-17", "9 - 17", "９－１７", "24/7", "1-2-3", "007", "4" * 16, "sep=;"])
def test_what_excel_would_change_stays_text(cell):
    assert reread([[cell]]) == [[f"'{cell}"]]


def test_other_cells_are_unchanged():
    row = ["-5", "-1,200.5", "-", 'a "b", c', "二行\nの文", "", "0", "0.5", "2026-04-01", "9:00-17:00"]
    assert reread([row]) == [row]


@given(st.lists(st.lists(st.text('=-+@ 1a,"\r\n\t＝図'), min_size=1)))
def test_making_a_table_safe_twice_changes_nothing(rows):
    assert reread(reread(rows)) == reread(rows)


def test_a_schema_keeps_its_meaning_in_gemini_s_keywords():
    node = {"type": "object", "properties": {"next": {"$ref": "#/definitions/node"}}}
    properties = {
        "pattern": {"type": ["string", "null"], "pattern": "^a"},
        "mode": {"const": "fast"},
        "size": {"type": "integer", "enum": [1, 2]},
        "tags": {"type": "array", "uniqueItems": True},
        "tree": {"allOf": [{"$ref": "#/definitions/node"}], "description": "A tree"},
    }
    schema = {
        "$schema": "x",
        "definitions": {"node": node},
        "properties": properties,
        "required": ["mode", "gone"],
    }
    tree = {
        "type": "object",
        "description": "A tree",
        "properties": {"next": {"type": "object"}},
        "required": [],
    }
    assert fit_schema(schema) == {
        "type": "object",
        "required": ["mode"],
        "properties": {
            "pattern": {"type": "string", "description": '(pattern: "^a")'},
            "mode": {"type": "string", "enum": ["fast"]},
            "size": {"type": "integer", "description": "(one of: [1, 2])"},
            "tags": {"type": "array", "items": {"type": "string"}},
            "tree": tree,
        },
    }


WORDS = st.sampled_from(
    ["type", "items", "properties", "allOf", "oneOf", "$ref", "#", "#/items", "array", "enum"]
)


@given(
    st.dictionaries(
        WORDS,
        st.recursive(WORDS | st.booleans(), lambda v: st.lists(v) | st.dictionaries(WORDS, v), max_leaves=8),
    )
)
def test_any_schema_becomes_an_object(schema):
    assert fit_schema(schema)["type"] == "object"
