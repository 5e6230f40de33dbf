"""What a decision says: the worst access first, and advice that is safe to follow."""

import pytest

import permgate
from permgate.policy.advice import refusal_in_session


@pytest.fixture(autouse=True)
def _keys(user):
    for name in (".ssh/id", ".aws/sso/cache/a", ".config/gh/hosts.yml", "Documents/a"):
        user.write(name)


def lines(user, text):
    return text.replace(str(user.home), "~").split("\n")


@pytest.mark.parametrize(
    ("command", "severity", "start"),
    [
        ("cat $F ../a", "read", "reads ~/src/a,"),
        ("cat ../a; touch ../b", "write", "writes ~/src/b,"),
        ("find ~ -name ffmpeg", "read", "reads ~,"),
        ("du -sh ~", "read", "reads ~,"),
        ("find ~/.ssh -name '*.pub'", "credentials", "reads ~/.ssh,"),
        ("touch ../b; rm ../c", "delete", "deletes ~/src/c,"),
        (
            "rm ../c; cat ~/.ssh/id",
            "credentials",
            "reads ~/.ssh/id, outside ~/src/app; it is a place for cred",
        ),
        ("rm -rf ~", "credentials", "deletes ~, outside ~/src/app; it holds ~/.ssh, a place for credentials"),
        ("find ../other -name '*.txt' -delete", "delete", "deletes ~/src/other/"),
        ("rm -rf .", "delete", "deletes ~/src/app, the project root"),
        ("rm .permgate.toml ../c", "denied", "deletes ~/src/app/.permgate.toml, which controls permgate"),
        ("echo x > $(which uv)", "write", "writes where a tool is installed"),
        ('cat ../a; rm -r "$D"', "delete", 'deletes "$D", which is known only at run time'),
        ("cat $F", "unknown", "reads a path that is known only at run time"),
    ],
)
def test_a_reason_leads_with_the_worst_access(user, command, severity, start):
    decision = user.decide(command)
    assert (decision.severity, lines(user, decision.reason)[0][: len(start)]) == (severity, start)


def test_credentials_are_named_though_something_else_is_refused(user):
    user.configure('outside_write = "deny"')
    decision = user.decide("cat ~/.ssh/id > ../a")
    assert (decision.action, decision.severity) == ("deny", "credentials")
    assert lines(user, decision.reason)[0].startswith(
        "writes ~/src/a, outside ~/src/app; also reads ~/.ssh/id"
    )


@pytest.mark.parametrize(
    "command",
    [
        *(
            "ls /",
            "ls ~",
            "ls ..",
            "cd ../..",
            "cat /$$",
            "touch ~/n$(date +%s)",
            "frob ../a-$$",
            "touch ~/'*'",
        ),
        *(
            "ls ~/.ssh",
            "test -d ~/.ssh",
            "ls ~/.aws/sso",
            "ls ~/.config",
            "ls ~/.gnupg",
            "ls /home/other/.ssh",
        ),
        *("cat ~/.ssh/$$", "grep -r a ~/Documents", "ls /etc", "echo x > $(which uv)", "ls ~/'{,a}'"),
    ],
)
def test_no_wide_place_is_proposed(user, command):
    decision = user.decide(command)
    assert decision.action == "ask"
    assert "can run:" not in decision.reason + decision.prompt + decision.refusal


@pytest.mark.parametrize(
    "command",
    [
        *("echo x >> ~/.bashrc", "cat ~/.bashrc", "cat ~/.config/fish/config.fish", "touch ~/dotfiles/zshrc"),
        *("touch /etc/hosts", "cat ~/.zsh_history", "cat ~/server.pem", "cat ../other/.env"),
        *("cat ~/.ssh/id", "cat ~/.config/gh/hosts.yml"),
    ],
)
def test_no_sensitive_file_is_proposed(user, command):
    for name in (".bashrc", ".zsh_history", "server.pem"):
        user.write(name)
    decision = user.decide(command)
    assert lines(user, decision.reason)[1] == "No allowance is proposed for so sensitive a path."
    assert "permgate allow" not in decision.prompt + decision.refusal


def test_a_wide_place_is_left_out_of_a_proposal_for_others(user):
    assert lines(user, user.decide("touch ../other/a; ls ~ ../lib/a").reason)[1].endswith(
        "run: permgate allow ~/src/other --write && permgate allow ~/src/lib"
    )


def test_running_is_not_settled_by_leave_to_write(user):
    assert lines(user, user.decide("../other/a.sh").reason)[1].endswith("allow ~/src/other --exec")


@pytest.mark.parametrize(
    ("settings", "command", "remedy"),
    [
        (
            "",
            "touch ../other/a",
            "this session, the user can run: permgate allow --session ~/src/other --write",
        ),
        ("", "ls ~", "The user can still allow one with: permgate allow --session PATH"),
        ("", "cat ../other/a $F", "run: permgate allow --session && permgate allow --session ~/src/other"),
        ("", "rm -r ../other", "the user can run: permgate allow ~/src/other --write"),
        ("", "echo x > $(which uv)", "leave changing installed tools to the user."),
        ("remember = false", "cat ../other/a", "the user can run: permgate allow ~/src/other"),
        ('outside_read = "deny"', "cat ../other/a", "the user can run: permgate allow ~/src/other"),
    ],
)
def test_a_refusal_tells_the_agent_what_to_do_instead(user, settings, command, remedy):
    user.configure(settings)
    decision = user.decide(command)
    problem, advice = lines(user, refusal_in_session(decision, permgate.Policy.load(user.root).context))
    assert problem.endswith("Find another way inside the project, or ask the user.")
    assert advice.endswith(remedy)
    assert "--session" not in decision.refusal


def test_a_prompt_shortens_the_home_directory_only_where_the_shell_would_expand_it(user):
    assert user.decide(f"cat ../other/a '../my lib/b' {user.home}-2/c").prompt.split("\n")[::2] == [
        "reads ~/src/other/a, outside ~/src/app (and 2 more)",
        f"To always allow it, you can run: permgate allow ~/src/other '{user.home}/src/my lib' {user.home}-2",
    ]


@pytest.mark.parametrize(
    "command",
    ["ls ~", "cat ~/.ssh/id", "cat $F", "rm -r .", "permgate trust", "tee .mcp.json", "brew install a"],
)
def test_a_prompt_speaks_to_the_user(user, command):
    advice = user.decide(command).prompt.split("\n")[2].lower()
    assert ("you" in advice, "the user" in advice) == (True, False)


def test_an_access_in_a_script_is_given_with_its_line(user):
    user.write("src/app/clean.sh", "echo start\nrm ../a\n")
    reason = lines(user, user.decide("bash clean.sh").reason)[0]
    assert reason == "deletes ~/src/a, outside ~/src/app (clean.sh, line 2)"


def test_the_advice_leaves_out_a_path_that_it_already_covers(user):
    user.write("src/other/a.py")
    advice = lines(user, user.decide("cd ../other && python a.py").reason)[1]
    assert advice == "To allow it, the user can run: permgate allow ~/src/other --write"


@pytest.mark.parametrize(
    "name", [".config/autostart/a", ".config/git/config", ".oh-my-zsh/custom/a.zsh", ".config/a/token.json"]
)
def test_no_allowance_is_proposed_for_what_starts_by_itself_or_holds_a_token(user, name):
    assert "run: permgate allow" not in user.decide(f"touch ~/{name}").prompt
    assert "run: permgate allow" in user.decide("touch ~/.config/a/b").prompt
