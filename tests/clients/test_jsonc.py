"""Editing JSON with comments changes what it must, and nothing else."""

import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from permgate.syntax.jsonc import edited, without_comments


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('{"a": 1e+3}', '{"a": 1e+3, "b": [2]}'),
        ("{}", '{\n  "b": [\n    2\n  ]\n}'),
        ('{"a": 1}', '{"a": 1, "b": [2]}'),
        ('{\n\t"a": 1 // one\n}', '{\n\t"a": 1, // one\n\t"b": [\n\t\t2\n\t]\n}'),
        ('{\r\n "a": 1 // one\r\n}', '{\r\n "a": 1, // one\r\n "b": [\r\n  2\r\n ]\r\n}'),
        ("{\n  // none\n}", '{\n  // none\n  "b": [\n    2\n  ]\n}'),
        ('\ufeff/* é */ {"a": "//x"}', '\ufeff/* é */ {"a": "//x", "b": [2]}'),
    ],
)
def test_an_item_is_added_in_the_files_style_and_removed_without_a_trace(before, after):
    content = json.loads(without_comments(before.encode()))
    assert edited(before.encode(), content | {"b": [2]}).decode() == after
    assert edited(after.encode(), content).decode() == before


_VALUES = st.recursive(
    st.sampled_from([2, "a", "/*", None]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("abc"), inner),
    max_leaves=8,
)
_GAPS = st.sampled_from(["", " ", "\n  ", " // note\n", "/* note */", " // note\r\n"])


@settings(derandomize=True, max_examples=150, deadline=None)
@given(_VALUES, _VALUES, st.data())
def test_any_value_becomes_any_other_wherever_the_comments_are(present, wanted, data):
    tokens = re.findall(r'"[^"]*"|\w+|\S', json.dumps({"kept": [2], "changed": present}))
    text = "".join(data.draw(_GAPS) + token for token in tokens).encode()
    result = edited(text, {"kept": [2], "changed": wanted})
    assert json.loads(without_comments(result)) == {"kept": [2], "changed": wanted}
    assert result.partition(b'"changed"')[0] == text.partition(b'"changed"')[0]
