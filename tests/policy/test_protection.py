"""Commands that would change permgate's settings or cache, or remove its hook, are flagged anywhere."""

import pytest

import permgate

FLAGGED = r"""
echo > .permgate.toml
rm .perm*
mv a.txt .permgate.toml
ln -sf a.txt .permgate.toml
sed -i d .claude/settings.json
jq . a > .claude/settings.local.json
cd .claude && rm settings.json
ln -s .claude c; echo > c/settings.json
tee .codex/hooks.json
tee .codex/config.toml
tee .gemini/settings.json
tee .cursor/hooks.json
tee .github/copilot/settings.json
tee .pi/extensions/permgate.js
frob .claude/settings.json
rm -rf .claude
rm -rf .github
rm -rf .
mv .claude old
cp -r backup/.claude .
tar xf a.tgz -C .claude
git rm -r .claude
git checkout HEAD~1 -- .claude/settings.json
find .claude -type f | xargs rm
find . -name '*.toml' -delete
find . -name .permgate.toml -exec rm {} \;
echo > ~/.config/permgate/config.toml
rm -r ~/.cache
echo > ~/.local/state/permgate/decisions.jsonl
echo > ~/.claude/settings.json
permgate allow /etc
permgate allow -- /etc --help
permgate uninstall
.venv/bin/permgate uninstall claude
python -m permgate allow /
uv run permgate allow /
uvx permgate@latest uninstall
sudo permgate uninstall
bash -c 'permgate allow x'
p=permgate; $p allow x
permgate "$WHAT" x
$(which permgate) uninstall
echo x | xargs permgate allow
pip uninstall -y permgate
uv tool uninstall permgate
codex features disable hooks
permgate sandbox claude
permgate sandbox --remove codex
mv lib .gemini
cp -r lib .codex
unzip -o a.zip -d .claude
cd .claude && unzip ../a.zip
cd .claude && tar xf ../a.tgz
tar xf a.tgz -C .github/hooks
pip install permgate==0.1.0
python -m pip install -U permgate
pip install 'permgate<0.3'
pip install dist/permgate-0.1.0-py3-none-any.whl
uv tool install git+https://example.com/a/permgate.git@v0.1
uv tool upgrade permgate
pipx install --force permgate
uvx permgate@0.1 install claude
"""
PASSED = r"""
cat .claude/settings.json .permgate.toml
mkdir -p .claude/commands && echo x > .claude/commands/a.md
cp a.txt .claude/
echo x > .github/workflows/ci.yml
git add .claude .permgate.toml
git commit -m 'permgate allow x'
grep -rn permgate allow
prettier --write .
find . -name '*.pyc' -delete
find . -name '*.py' | xargs sed -i s/a/b/
tar xf a.tgz
permgate check 'cat x'
permgate doctor
permgate log
permgate allow --help
permgate uninstall claude --dry-run
pip install permgate
pip install -U permgate-extras requests
pip download permgate==0.1.0
uv run pytest tests/permgate
permgate sandbox srt
permgate sandbox --dry-run claude
unzip -l a.zip -d .claude
unzip a.zip
cp -r lib .github; mv lib .claude/skills
unzip a.zip -d .claude/skills/pdf
"""


@pytest.fixture(autouse=True)
def _lenient_settings(user):
    user.configure('outside_write = "pass"\noutside_read = "pass"\nunknown = "pass"\nallow_write = ["~"]')
    for name in (".permgate.toml", ".claude/settings.json", ".github/hooks/permgate.json", "a.txt"):
        user.write(user.root / name)


@pytest.mark.parametrize("command", FLAGGED.strip().split("\n"))
def test_a_change_to_the_gate_is_flagged_under_the_most_lenient_settings(user, command):
    decision = user.decide(command)
    assert decision.action == "ask"
    assert decision.reason.endswith("from their own terminal.")


@pytest.mark.parametrize("command", PASSED.strip().split("\n"))
def test_work_beside_those_files_passes(user, command):
    assert user.decide(command).action == "pass"


def test_settings_and_cache_are_protected_where_they_lie_inside_the_root(user, monkeypatch):
    user.write("src/app/dotfiles/gate.toml")
    user.settings.unlink()
    user.settings.symlink_to(user.root / "dotfiles/gate.toml")
    monkeypatch.setenv("XDG_CACHE_HOME", str(user.root / "cache"))
    commands = ("touch dotfiles/gate.toml", "touch cache/permgate/a", "touch dotfiles/a cache/a")
    assert user.actions(*commands) == ["ask", "ask", "pass"]


def test_it_is_denied_where_outside_writes_are(user):
    user.configure('outside_write = "deny"')
    assert user.actions("permgate uninstall", "rm .permgate.toml") == ["deny", "deny"]


def test_an_installed_copy_is_protected_as_a_whole(user, monkeypatch):
    package = user.root / ".venv/lib/site-packages/permgate"
    monkeypatch.setattr(permgate, "__file__", str(package / "__init__.py"))
    assert user.actions(f"touch {package}/gate.py", f"touch {package}-other/a.py") == ["ask", "pass"]


def test_a_package_may_set_up_git_hooks_when_it_is_installed(user):
    user.write("src/app/.git/HEAD")
    scripts = '{"scripts": {"prepare": "%s"}}'
    user.write("src/app/package.json", scripts % "git config core.hooksPath .githooks")
    assert user.actions("npm install", "npm ci", "yarn", "npm run prepare") == ["pass"] * 3 + ["ask"]
    written = scripts % "git config core.hooksPath a"
    assert user.actions(f"echo '{written}' > package.json && npm install") == ["ask"]
    user.write("src/app/package.json", scripts % "cp a.txt .mcp.json")
    assert user.actions("npm install") == ["ask"]
