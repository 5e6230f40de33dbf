"""How much of a directory each program takes in, which is what `deny` goes by."""

import subprocess

import pytest

import permgate
from permgate.results import ATTRIBUTES, ITSELF, SHALLOW, WHOLE, Reach
from tests.programs.tracing import environment

NAMES = Reach(opens=False)
RIPGREP = Reach(skips_hidden=True, skips_ignored=True)


def reaches(world, command, path):
    accesses = world.analyze(command).accesses
    return {access.reach for access in accesses if str(world.root / path) in access.paths}


@pytest.mark.parametrize(
    ("command", "reach"),
    [
        ("cat src", ITSELF),
        ("grep -R line /dev/stdin < src", Reach(follows_links=True)),
        ("ruff check src", ITSELF),
        ("step ./src", ITSELF),
        ("git add src", ITSELF),
        ("grep line src", ITSELF),
        ("cp src /tmp/a", ITSELF),
        ("scp -r box:a src", ITSELF),
        ("ls src", SHALLOW),
        ("ls -d src", ATTRIBUTES),
        ("stat src", ATTRIBUTES),
        ("chmod +x src", ATTRIBUTES),
        ("ls -R src", NAMES),
        ("du src", Reach(opens=False, lists=False)),
        ("cp -a src /tmp/a", WHOLE),
        ("cp -rL src /tmp/a", Reach(follows_links=True)),
        ("diff -r src docs", Reach(follows_links=True)),
        ("rsync -a --exclude .env --exclude /build src box:", Reach(skips=(".env",))),
        ("rsync -a --exclude /build src/ box:", Reach(skips=("/build",))),
        ("tar cf /tmp/a --exclude=src/lib/ --exclude=a/b --exclude=/c src", Reach(skips=("/lib/",))),
        ("rsync -a --include .env --exclude '.*' src box:", WHOLE),
        ("tar czf /tmp/a --exclude='*.pem' src", Reach(skips=("*.pem",))),
        ("tar chf /tmp/a src", Reach(follows_links=True)),
        ("zip -ry /tmp/a src -x '*.pem' .env", Reach(skips=("*.pem",))),
        ("zip -ry /tmp/a src -i '*.py' @patterns", Reach()),
        ("zip /tmp/a src", ITSELF),
        ("grep -r line src", WHOLE),
        ("grep -d recurse line src", WHOLE),
        ("grep -R line src", Reach(follows_links=True)),
        ("grep -r --include='*.py' --exclude-dir=lib line src", Reach(only=("*.py",), skips=("lib/",))),
        ('grep -r --include="$X" --exclude="$Y" line src', WHOLE),
        ("grep -r --exclude=a --include='*.py' line src", WHOLE),
        ("rg line src", RIPGREP),
        ("rg --hidden line src", Reach(skips_ignored=True)),
        ("rg -uu line src", WHOLE),
        ("rg -t go line src", Reach(only=("*.go",), skips_ignored=True)),
        ("rg -t rare line src", Reach(skips_ignored=True)),
        ("rg -g '**/*.{ts,js}' line src", Reach(only=("*.ts", "*.js"))),
        ("rg -g '.env ' line src", Reach()),
        ("rg -g '#lib/a' line src", Reach()),
        ("rg -g '!lib/**' line src", RIPGREP._replace(skips=("lib/",))),
        ("rg --files src", RIPGREP._replace(opens=False)),
        ("fd -e py . src", RIPGREP._replace(opens=False, only=("*.py",))),
        ("git grep line -- src", Reach(skips_ignored=True)),
        ("git clean -fdx src", WHOLE),
        ("git clean -fd src", Reach(skips_ignored=True)),
        ("find src", NAMES),
        ("find src -maxdepth 1", SHALLOW),
        ("find -L src", NAMES._replace(follows_links=True)),
        ("find src -name '*.pyc' -delete", Reach(only=("*.pyc",))),
        ("find src -type d -empty -delete", SHALLOW),
        (r"find src \( -name '*.a' -o -iname '*.b' \) -print", NAMES._replace(only=("*.a", "*.b"))),
        ("find src -name lib -prune -o -name '*.a' -print", NAMES._replace(only=("*.a",), skips=("lib",))),
        ("find src -name '*.a' -o -type f", NAMES),
        ("find src ! -name '*.a'", NAMES),
        ("find src -print -name '*.a'", NAMES),
    ],
)
def test_the_reach_into_a_named_directory(command, reach, world):
    assert reaches(world, command, "src") == {reach}


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("grep -r line", {WHOLE}),
        ("rg line", {RIPGREP}),
        ("git grep line", {Reach(skips_ignored=True)}),
        ("git grep line main", {Reach(skips_ignored=True)}),
        ("git grep line -- '*.py'", {Reach(skips_ignored=True, only=("*.py",))}),
        ("git archive HEAD", {Reach(skips_ignored=True)}),
        ("find -name a", {NAMES._replace(only=("a",))}),
        ("echo a | rg line", set()),
        ("rg --version", set()),
        ("git grep line src", set()),
    ],
)
def test_a_search_with_no_path_takes_in_its_directory(command, expected, world):
    assert reaches(world, command, "") == expected


@pytest.mark.parametrize(
    "command",
    [
        "git show HEAD:.env",
        "git -C src show 'main@{1:00}:.env'",
        "git cat-file -p :0:.env",
        "git show :./.env",
    ],
)
def test_a_file_at_a_revision_is_read(command, world):
    assert reaches(world, command, ".env") == {ITSELF}


def test_a_merged_tree_overwrites_only_its_own_names(world):
    writes = [access for access in world.analyze("cp -r ../other/. .").accesses if access.kind == "write"]
    descending = {path for access in writes if access.reach.descends for path in access.paths}
    assert descending == {str(world.root / "notes.txt"), str(world.root / "sub")}


def test_removing_a_work_tree_with_git_is_no_deletion(world):
    def removes(command):
        return [access.removes for access in world.analyze(command).accesses if access.outside_paths]

    assert (removes("git worktree remove ../other"), removes("rm -r ../other")) == ([False], [True])
    assert removes("find ../other -delete") == [True]


@pytest.mark.programs
@pytest.mark.parametrize("option", ["--git-dir", "--git-common-dir"])
def test_the_git_directory_of_a_linked_work_tree_is_the_real_one(option, world):
    linked = world.home / "linked"
    script = f"git init -q && git commit -qm a --allow-empty && git worktree add -q {linked}"
    subprocess.run(["sh", "-c", script], cwd=world.root, env=environment(world.home), check=True)
    real = subprocess.check_output(["git", "rev-parse", option], cwd=linked, env=environment(world.home))

    analysis = permgate.analyze(f'cat "$(git rev-parse {option})/HEAD"', str(linked))

    assert analysis.accesses[0].paths == (f"{real.decode().strip()}/HEAD",)
