"""The schema, the source and the manual name the same codes and fields."""

import ast
import json
import re
from dataclasses import replace
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

import pectus_tf
from pectus_tf.result import Patient, Refusal, Series, to_json
from tests.command_line import SCHEMA
from tests.conftest import ROOT
from tests.patients import assessment, report

PACKAGE = Path(pectus_tf.__file__).parent
DOCS = "".join(page.read_text() for page in (ROOT / "docs").glob("*.md"))
TREES = [ast.parse(path.read_text()) for path in PACKAGE.rglob("*.py")]
LISTS = {
    "reason": ("refusal_reason", "failure_reason"),
    "code": ("warning_code", "comparison_warning_code"),
}
MAKERS = {
    "RefusedError": (0, "reason"), "ServerError": (0, "reason"), "PacsError": (0, "reason"),
    "Refusal": (1, "reason"), "Notice": (0, "code"),
}  # fmt: skip
# A server's reasons reach their error through tables and variables.
OF_A_SERVER = re.compile(r"(server|pacs)_[a-z]+")


def listed(kind):
    return {code for name in LISTS[kind] for code in SCHEMA["$defs"][name]["enum"]}


def texts(node):
    constants = (each.value for each in ast.walk(node) if isinstance(each, ast.Constant))
    return {value for value in constants if isinstance(value, str)}


def codes_in(tree):
    """Each (kind, code) that is passed to a maker, or is assigned to `reason`."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Call):
            name = ast.unparse(node.func).rpartition(".")[2]
            at, kind = MAKERS.get(name, (0, ""))
            given = [*node.args[at : at + 1], *(k.value for k in node.keywords if k.arg == kind)]
            if kind:
                yield from ((kind, code) for argument in given for code in texts(argument))
        elif isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "reason":
            yield from (("reason", code) for code in texts(node.value) if code.isidentifier())
    yield from (("reason", text) for text in texts(tree) if OF_A_SERVER.fullmatch(text))


def test_the_search_finds_a_new_code():
    tree = ast.parse('raise RefusedError("a" if x else "b", m)\nNotice(code="c", message="d")')
    assert set(codes_in(tree)) == {("reason", "a"), ("reason", "b"), ("code", "c")}


def test_every_code_in_the_source_is_in_the_schema():
    found = {pair for tree in TREES for pair in codes_in(tree)}
    assert {code for kind, code in found if code not in listed(kind)} == set()


def test_every_code_in_the_schema_is_in_the_source_and_the_manual():
    codes = listed("reason") | listed("code")
    assert codes - set().union(*map(texts, TREES)) == set()
    assert {code for code in codes if f"| `{code}` |" not in DOCS} == set()


def test_the_schema_names_every_field_of_a_result():
    Draft202012Validator.check_schema(SCHEMA)
    named = {"series": Series("1", "2", "", ""), "patient": Patient("A^B", "1", "")}
    refusal = Refusal("a", "no_chest", "")
    found = replace(report().result, automatic=refusal, **named)
    for name, result in {"assessment": found, "refusal": replace(refusal, **named)}.items():
        fields = json.loads(to_json(result, identify=True))
        Draft202012Validator(SCHEMA).validate(fields)
        assert fields.keys() == SCHEMA["$defs"][name]["properties"].keys()


@pytest.mark.parametrize(
    "wrong",
    [
        {"format": 2},
        {"indices": {"haller": 3}},
        {"keypoints_lps_mm": {"CA": [0, 0, 0]}},
        {"warnings": [{"code": "no_chest", "message": ""}]},
        {"status": "refused", "reason": "internal_error", "message": ""},
    ],
)
def test_the_schema_rejects_what_is_no_result(wrong):
    validator, fields = Draft202012Validator(SCHEMA), json.loads(to_json(assessment()))
    assert validator.is_valid(fields)
    assert not validator.is_valid(fields | wrong)
