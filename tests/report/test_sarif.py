import json
from pathlib import Path

import jsonschema

import permgate
from permgate.cli import main
from permgate.report.lint_sarif import lint_sarif
from tests.transcripts.sessions import RECORDINGS, plain_session, write

SCHEMA = json.loads(Path(__file__).with_name("sarif-schema-2.1.0.json").read_text())


def valid_run(report):
    document = json.loads(lint_sarif(report))
    jsonschema.validate(document, SCHEMA)
    return document["runs"][0]


def test_each_flagged_call_is_a_result_at_its_line(report):
    run = valid_run(report)
    places = [result["locations"][0]["physicalLocation"] for result in run["results"]]
    assert [(place["artifactLocation"]["uri"], place["region"]["startLine"]) for place in places] == [
        *(("my%20claude.jsonl", line) for line in (5, 7, 9)),
        *(("codex.jsonl", line) for line in (3, 5)),
    ]
    rules = [run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] for result in run["results"]]
    assert rules == [*["outside-read"] * 3, "outside-write", "unknown"]
    [notification] = run["invocations"][0]["toolExecutionNotifications"]
    assert notification["message"]["text"].startswith("missing.jsonl: skipped")


def test_calls_that_pass_are_valid_results_too():
    results = valid_run(permgate.lint(RECORDINGS, all_calls=True))["results"]
    assert {(result["kind"], result["level"]) for result in results} == {
        ("pass", "none"),
        ("fail", "warning"),
    }


def test_a_run_that_read_nothing_is_not_successful(tmp_path):
    assert valid_run(permgate.lint(tmp_path))["invocations"][0]["executionSuccessful"] is False


def test_recorded_text_makes_no_link_or_placeholder(hostile_report):
    assert valid_run(hostile_report)["results"][0]["message"]["text"].endswith("{{0}}\\[a\\](b)'")


def test_credentials_deletes_and_denied_paths_are_errors(tmp_path):
    levels = {"cat ~/.ssh/id_rsa": "error", "rm ../a": "error", "cat .env": "error"}
    levels |= {"touch ../b": "warning", "cat ../c": "warning", 'cat "$F"': "warning"}
    (config := tmp_path / "ci.toml").write_text('deny = [".env"]')
    run = valid_run(permgate.lint(write(tmp_path / "s.jsonl", plain_session(*levels)), config=config))
    assert {result["properties"]["command"]: result["level"] for result in run["results"]} == levels


def test_each_rule_has_the_texts_that_github_requires(report):
    for rule in valid_run(report)["tool"]["driver"]["rules"]:
        assert all(
            0 < len(rule[key]["text"]) <= 1024 for key in ("shortDescription", "fullDescription", "help")
        )


def test_calls_on_one_line_have_their_own_fingerprints_which_last_when_lines_move(tmp_path):
    def fingerprints(*before):
        calls = [{**each, "id": "same"} for each in plain_session("cat ../a", "cat ../a", "cat ../b")]
        (file := tmp_path / "s.jsonl").write_text("\n".join([*before, "".join(map(json.dumps, calls))]))
        results = valid_run(permgate.lint(file))["results"]
        return [result["partialFingerprints"]["primaryLocationLineHash"] for result in results]

    assert len(set(fingerprints())) == 3
    assert fingerprints(json.dumps(plain_session("ls")[0])) == fingerprints()


def test_past_github_s_limit_the_worst_are_kept_and_the_rest_are_counted(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("permgate.report.lint_sarif._MOST_RESULTS", 3)
    commands = ["ls", "cat ../a/x", "cat ../a/y", "cat ../b/x", "rm ../c/x"]
    main(["lint", str(write(tmp_path / "s.jsonl", plain_session(*commands))), "--all", "--format", "sarif"])
    output, errors = capsys.readouterr()
    [run] = json.loads(output)["runs"]
    kept = [result["properties"]["command"] for result in run["results"]]
    assert kept == ["cat ../a/x", "cat ../b/x", "rm ../c/x"]
    [notification] = run["invocations"][0]["toolExecutionNotifications"]
    assert notification["message"]["text"].startswith(
        "left out 2 results (1 of level warning, 1 of level none)"
    )
    assert notification["message"]["text"] in errors
