"""Fuzz the readers. It is seeded and quick, unless PERMGATE_FUZZ gives a number of examples for each test."""

import io
import json
import os
import tempfile
from pathlib import Path
from unittest import mock

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import permgate
from permgate.clients.codex.history_scripts import calls_in_script
from permgate.report.lint_html import lint_html
from permgate.report.lint_json import lint_json
from permgate.report.lint_sarif import lint_sarif
from permgate.report.lint_text import lint_text
from permgate.report.projects import projects_text
from permgate.transcripts import Source, merge, read, read_stream
from permgate.transcripts.survey import list_projects
from tests.transcripts import sessions
from tests.transcripts.sessions import RECORDINGS, ROOT, SESSIONS, lines

EXAMPLES = int(os.environ.get("PERMGATE_FUZZ", "0"))
fuzz = settings(
    max_examples=EXAMPLES or 60,
    derandomize=not EXAMPLES,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)

SAMPLES = [
    *(lines(build("cd .. && cat x", "touch ~/notes/a")) for build in SESSIONS.values()),
    *(b"".join(path.read_bytes().splitlines(True)[:45]) for path in sorted(RECORDINGS.rglob("*.jsonl"))),
]
samples = st.sampled_from(range(len(SAMPLES))).map(SAMPLES.__getitem__)
HARNESS_FILES = [
    path
    for path in sorted(sessions.SAMPLES.glob("*/*.*"))
    if path.stem != "expected" and path.suffix != ".eval"
]
harness_samples = st.sampled_from(HARNESS_FILES).map(
    lambda path: path.read_bytes() if path.suffix == ".jsonl" else lines([json.loads(path.read_text())])
)
any_text = st.text(st.characters(exclude_categories=()), max_size=12)
AWKWARD = [
    *(
        "",
        "/",
        "..",
        "~",
        "//",
        "/a\0b",
        "/\ud800",
        "/\udcff",
        "file://",
        "file:///%00",
        "C:\\",
        "/x" * 3000,
        ROOT,
    ),
    *(
        "0001-01-01T00:00:00+23:59",
        "9999-12-31T23:59:59-23:59",
        "Exit code: " + "9" * 5000,
        "\x1b[2J</script>",
    ),
    *(
        "Bash",
        "user",
        "assistant",
        "progress",
        "session_meta",
        "function_call",
        "CommandExecution",
        "cat ~/*/x",
    ),
    *(10**30, -1, 1e308, float("nan")),
]
KEYS = st.sampled_from(
    ["type", "cwd", "command", "message", "payload", "items", "messages", "sessionId", "id"]
)
values = st.recursive(
    st.sampled_from(AWKWARD) | st.none() | st.booleans() | st.integers() | any_text,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=4,
)
READ_KEYS = {
    "cwd",
    "command",
    "cmd",
    "root",
    "timestamp",
    "sessionId",
    "id",
    "arguments",
    "content",
    "output",
}


def slots(node):
    """Give each container with each of its keys, and those that the readers use several times over."""
    keys = list(node) if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ()
    for key in keys:
        yield from [(node, key)] * (5 if key in READ_KEYS else 1)
        yield from slots(node[key])


@st.composite
def mutated(draw):
    records = [json.loads(line) for line in draw(samples | harness_samples).splitlines()]
    for _ in range(draw(st.integers(1, 8))):
        places = list(slots(records))
        if not places:
            break
        container, key = places[draw(st.integers(0, len(places) - 1))]
        change = draw(st.sampled_from(["one", "one", "everywhere", "delete"]))
        if change == "one":
            container[key] = draw(values)
        elif change == "everywhere":
            value = draw(values)
            for other in [other for other, name in places if name == key]:
                other[key] = value
        else:
            del container[key]
    return lines(records)


@st.composite
def spliced(draw):
    data = draw(
        samples
        | st.sampled_from([*HARNESS_FILES, sessions.SAMPLES / "inspect/log.eval"]).map(Path.read_bytes)
    )
    for _ in range(draw(st.integers(1, 4))):
        start = draw(st.integers(0, len(data)))
        other = draw(samples)
        insert = draw(
            st.binary(max_size=20) | st.integers(0, len(other)).map(lambda at, d=other: d[at:][:3000])
        )
        data = data[:start] + insert + data[start + draw(st.integers(0, 500)) :]
    return data


def read_file(data):
    with tempfile.NamedTemporaryFile() as file:
        file.write(data)
        file.flush()
        return read(Source("fuzz", file.name))[0]


def essentials(transcript):
    return [(each.call._replace(id=""), each.outcome, each.directories) for each in transcript.calls]


@fuzz
@given(st.lists(mutated() | spliced() | st.binary(), min_size=1, max_size=2))
def test_any_input_gives_a_report_in_every_format(contents):
    with tempfile.TemporaryDirectory() as folder:
        for number, data in enumerate(contents):
            file = Path(folder, f"projects/p/{number}.jsonl")
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(data)
        report = permgate.lint(folder, all_calls=True, suggest=True, jobs=1)
        with mock.patch.dict(os.environ, CLAUDE_CONFIG_DIR=folder):
            listing = list_projects(match_names=True)
            assert permgate.lint(root=ROOT, jobs=1).summary.files <= len(contents)
    assert all(line.isprintable() for line in projects_text(listing, everything=True, colour=False))
    assert all(call.root.startswith("/") and call.cwd.startswith("/") for call in report.calls)
    assert all(line.isprintable() for line in lint_text(report, colour=False))
    assert len(json.loads("\n".join(lint_json(report)))["calls"]) == report.summary.calls
    assert len(json.loads(lint_sarif(report))["runs"][0]["results"]) == len(report.calls + report.file_calls)
    assert lint_html(report).count("</script") == 2


@fuzz
@given(mutated() | spliced())
def test_any_input_gives_only_well_formed_calls(data):
    read_stream(io.BytesIO(data), "fuzz")
    for found in merge([read_file(data)], ROOT, []):
        assert found.call.cwd.startswith("/")
        assert type(found.call.command) is str or all(type(use.path) is str for use in found.call.uses)


@fuzz
@given(samples, st.data())
def test_noise_between_records_changes_no_call(sample, data):
    noise = st.binary(max_size=30).map(
        lambda junk: b"\n#" + junk.replace(b"{", b"").replace(b"\n", b"") + b"\n"
    )
    separators = st.sampled_from([b"\n", b"\r\n", b"", b"\n\n", b'\n{"type":"novelty"}\n']) | noise
    noisy = b"".join(line + data.draw(separators) for line in sample.splitlines())
    assert essentials(read_file(noisy)) == essentials(read_file(sample))


@fuzz
@given(samples, st.data())
def test_a_file_still_being_written_keeps_the_calls_of_its_whole_lines(sample, data):
    cut = sample[: data.draw(st.integers(0, len(sample)))]
    is_mid_record = not sample[len(cut) :].startswith(b"\n")
    whole = cut[: cut.rfind(b"\n") + 1] if is_mid_record else cut
    transcript = read_file(cut)
    assert essentials(transcript) == essentials(read_file(whole))
    assert transcript.skipped or cut == whole


@fuzz
@given(samples, st.data())
def test_skipping_lines_undecoded_loses_nothing(sample, data):
    kept = b"".join(line for line in sample.splitlines(True) if data.draw(st.integers(0, 9)) < 9)
    [unfiltered, *others], filtered = read_stream(io.BytesIO(kept), "fuzz"), read_file(kept)
    if not others:
        assert (essentials(filtered), filtered.title) == (essentials(unfiltered), unfiltered.title)


PIECES = [
    *(
        "tools.exec_command(",
        "{cmd:",
        "workdir:",
        "for (const c of ",
        ".map(",
        ".join(",
        "String.raw",
        "const c = ",
    ),
    *("c", "=>", "...", '"ls"', "`${c}`", "`${", "\\u{ffffff}", "\\ud800", "\\u", "\\x", "/*", "//", "²"),
    *"(){}[],;.+'\"`\n",
]


@fuzz
@given(st.lists(st.sampled_from(PIECES) | any_text, max_size=30).map("".join))
def test_any_script_is_read(source):
    assert all(
        request is None or {"cmd", "command"} & set(request) for request in calls_in_script(source).shell
    )


@fuzz
@given(st.text(min_size=1), st.booleans())
def test_a_literal_in_a_script_is_read_exactly(command, ascii_only):
    source = f"await tools.exec_command({{cmd: {json.dumps(command, ensure_ascii=ascii_only)}}})"
    assert calls_in_script(source).shell == [{"cmd": command}]
