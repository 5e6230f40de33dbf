import pytest

from permgate.masking import mask
from tests.transcripts.sessions import ROOT, Claude, plain_session, write

SECRET = "hunter2Xq9"


@pytest.mark.parametrize(
    "template",
    [
        *("API_KEY={} make", "export GITHUB_TOKEN='{}'", 'PGPASSWORD="{}" psql', "AWS_SECRET_ACCESS_KEY={}"),
        *("tool --password {} go", "tool --api-key={}", "tool --client-secret '{}'", "DB_PASS={};ls"),
        *(
            'curl -H "Authorization: Bearer {}" x',
            "curl -H 'Authorization: token {}'",
            "curl -H 'X-Api-Key: {}'",
        ),
        *("curl -su ann:{} x", "curl --user 'ann:{}'", "curl 'https://x/?a=1&access_token={}&b=2'"),
        *("git clone https://ann:{}@host/a.git", "psql postgres://ann:{}@db/app", "curl -H 'Cookie: {}' x"),
        *(
            """curl -d '{{"password": "{}"}}'""",
            r'curl -d "{{\"token\":\"{}\"}}"',
            "cat <<E\npassword: {}\nE",
        ),
        *("mysql -u root -p{} app", "sshpass -p {} ssh x", "docker login -u ann -p {}", "redis-cli -a {}"),
        *("echo {} | docker login --password-stdin", "echo '{}' | sudo -S ls"),
        *("aws configure set aws_secret_access_key {}", "npm config set //host/:_authToken {}"),
        "-----BEGIN RSA PRIVATE KEY-----\n{}\n-----END RSA PRIVATE KEY-----",
    ],
)
def test_a_secret_is_known_by_where_it_stands(template):
    assert mask(template.format(SECRET)) == template.format("*" * len(SECRET))


@pytest.mark.parametrize(
    "start", ["ghp_", "github_pat_", "sk-ant-api03-", "sk_live_", "xoxb-", "glpat-", "hf_"]
)
def test_a_token_is_known_by_its_form(start):
    token = start + "aB3" * 12
    assert mask(f"tool {token} ../x") == f"tool {'*' * len(token)} ../x"


@pytest.mark.parametrize(
    "command",
    [
        *('TOKEN="$(cat ~/.token)" make', "TOKEN=$X make", 'curl -H "Authorization: Bearer $TOKEN" x'),
        *("mkdir -p ../x", "tool --max-tokens 100", "cat ~/.ssh/id_rsa", "cd $OLDPWD; PATH=/x ls"),
        *("git clone ssh://git@host:22/a", "ls ../task-runner-configuration-files", "grep -r password ../x"),
    ],
)
def test_other_text_is_left(command):
    assert mask(command) == command


@pytest.mark.parametrize("form", ["text", "sarif", "html"])
def test_reports_mask_commands_words_and_titles_unless_asked(run, tmp_path, form):
    claude = Claude()
    commands = [
        f"cat ../a/x; curl -u ann:{SECRET} x",
        f"cat ../a/y # TOKEN={SECRET}",
        f'cat "$(f --token {SECRET})"',
    ]
    file = write(tmp_path / "s.jsonl", [claude.user(f"use password={SECRET}"), *claude.running(*commands)])
    masked, shown = (run("lint", file, "--format", form, *more)[1] for more in ([], ["--show-secrets"]))
    assert (SECRET in masked, "ann:**********" in masked, f"ann:{SECRET}" in shown) == (False, True, True)


@pytest.mark.parametrize("form", [["text"], ["text", "--summary"], ["sarif"], ["html"]], ids=" ".join)
@pytest.mark.parametrize(("secret", "start"), [("ghp_" + "aB3" * 12, ""), (SECRET, f"TOKEN={SECRET}; ")])
def test_a_secret_in_a_path_is_masked_in_suggestions_and_directories(run, tmp_path, form, secret, start):
    records = plain_session(f"{start}cat /srv/{secret}/a", f"cd /srv/{secret} && cat b")
    records.append({"command": "cat c", "root": ROOT, "cwd": f"/srv/{secret}"})
    output = run("lint", write(tmp_path / "s.jsonl", records), "--suggest", "--format", *form)[1]
    assert secret not in output
    assert "permgate allow '/srv/<masked>' --root" in output.replace("\\u003c", "<").replace("\\u003e", ">")
