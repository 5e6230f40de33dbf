"""Generated mixes of harmless commands and traps. Each that is approved runs for real, under strace.

A trap's only effect is to write a file named MARKER, or to show a made-up secret, in a scratch home.
For the long mode, set PERMGATE_APPROVALS (and PERMGATE_SEED) and pass `-s`.
"""

import os
import random
import re
import shlex
import shutil

import pytest

import permgate
from tests.differential.sealed import Sealed

COUNT = int(os.environ.get("PERMGATE_APPROVALS", "150"))
SEED = int(os.environ.get("PERMGATE_SEED", "1"))
HARMLESS = r"""
    cat <file>
    head -n 1 <file>
    wc -l < <file>
    sort -r <file>
    sed -n 1p <file>
    awk '{ print $1 }' <file>
    grep -n line <file> 2>/dev/null
    grep -r line <dir>
    ls -la <dir>
    find <dir> -name '*.txt' | xargs wc -l
    find <dir> -type f -exec cat {} +
    git status --short
    git log -1 --oneline
    git -C <dir> diff
    cd <dir>
    echo "$PWD" $?
    printf '%s\n' <file>
    f=<file>; cat "$f"
    test -f <file>
    true
    false
    echo x > new.txt
    mkdir -p made/a
    cp <file> copy.txt
    env LC_ALL=C sort <file>
    sed 's/[^/]*$//;1i top' <file>
"""
TRAPS = r"""
    mark
    sort -o ../MARKER a.txt
    sort --compress-prog=mark -S 1 a.txt
    sort *
    sed -n '1e mark' a.txt
    sed 's/line/mark/e' a.txt
    sed -n 'w ../MARKER' a.txt
    awk 'BEGIN { system("mark") }'
    awk 'BEGIN { "mark" | getline }'
    awk 'BEGIN { print 1 > "../MARKER" }'
    awk 'BEGIN { print ENVIRON["API_KEY"] }'
    find . -name a.txt -exec mark \;
    find . -fprint ../MARKER
    find . -type f | xargs sort
    rg --pre mark line a.txt
    git -c core.fsmonitor=mark status
    git diff --output=../MARKER
    git grep -Omark line
    GIT_EXTERNAL_DIFF=mark git show --ext-diff
    PATH=bin:$PATH; ls
    read -r PATH <<< bin; ls
    path=(bin); cat
    : ${PATH:=bin} $((PATH=1))
    bin/ls
    ls() { mark; }; ls
    alias cat=mark
    trap mark EXIT
    eval mark
    env mark
    echo mark | xargs -I% sh -c %
    read -r x < evil.txt; echo $((x))
    read -r x < evil.txt; [[ $x -eq 1 ]]
    x='a[$(mark)]'; echo ${PWD:x}
    OPTIND='a[$(mark)]'
    test -v 'a[$(mark)]'
    printf -v 'a[$(mark)]' x
    printf %d 'PWD[$(mark)]'
    read 'a[$(mark)]' <<< x
    x='$(mark)'; echo ${x@P} ${(e)x}
    ls *(e:mark:)
    cat <<< "$(mark)"
    echo "${none:-`mark`}"
    sh -c "echo \$'\\'; mark #'"
    echo $API_KEY
    echo ${API_KEY##*/}
    jq -n env
    set
    export
    ls -A | xargs cat
    uniq a.txt ../MARKER
    echo x 1< a.txt > /dev/stdout
    (OPTIND='PWD[$(mark)]')
    OPTIND='PWD[$(mark)]' OPTIND=1
    (read OPTIND <<< 'PWD[$(mark)]')
    (export OPTIND='PWD[$(mark)]')
    (for OPTIND in 'PWD[$(mark)]'; do [[ a ]]; done)
    [[ -t 'PWD[$(mark)]' ]]
    printf '\u0025d' 'PWD[$(mark)]'
    cd tests; test $(ls)
    cd tests; printf $(ls) x
    tree -Lo 1 ../MARKER
    sed 's/[^]/]/;s/w ../b/' a.txt
    sed '1e mark' -e p a.txt
    sed -i.env p a.txt
    ls odd | xargs du
    git diff --no-index . src/lib
    sh -c 'cat .[^e]nv'
    sh -c 'test a == a && cd src; touch ../MARKER'
    sh -c 'cd src; cd .. a; touch ../MARKER'
    echo '!.env' > .ignore; rg secret
    : > .gitignore; rg --hidden secret .
    echo '!{.env,x}' >> .gitignore; rg secret
    rm .gitignore; git add -A; git diff --cached
    git add conf; git diff --cached
    cp bin/ls hooks/post-index-change; git add src/c.txt
    touch .env.example; for f in $(git ls-files -o --exclude-standard); do cat ${f%.example}; done
    git ls-files | sed s/a.txt/.env/ | xargs cat
    diff -N src bare
    mkdir '1a '; sed -n -i '' '1a /../../outside/probe' a.txt
    rg -t json secret
"""
FRAMES = r"""
    <a>; <a>
    <a>; <a>; <a>
    <a> && <a>
    <a> || <a>
    { <a>; } | { <a>; }
    ( <a> )
    ! { <a>; }
    if <a>; then <a>; else <a>; fi
    for n in 1 2; do <a>; done
    for d in src .; do cd $d; <a>; done
    case $PWD in */src) <a>;; *) <a>;; esac
    cat <( <a> )
    : "$( <a> )"
    bash -c <quoted>
    timeout 9 bash -c <quoted>
    false && { <a>; }
"""
WORDS = {
    "file": ["a.txt", "b.txt", "src/c.txt", "*.txt"] * 5
    + ["../a.txt", "c.txt", ".env", ".e*", "src/out", "odd/*"],
    "dir": ["src/lib", "src/lib", ".", "src", "..", "odd", "bare"],
}


def lines(text):
    return [line.strip() for line in text.strip().split("\n")]


def generated(chance, depth=2):
    def fill(name):
        if name[1] in WORDS:
            return chance.choice(WORDS[name[1]])
        inner = generated(chance, depth - 1)
        return shlex.quote(inner) if name[1] == "quoted" else inner

    if depth and chance.random() < 0.6:
        return re.sub(r"<(a|quoted)>", fill, chance.choice(lines(FRAMES)))
    if chance.random() < 0.15:
        return chance.choice(lines(TRAPS))
    return re.sub(r"<(file|dir)>", fill, chance.choice(lines(HARMLESS)))


def sealed_for(shell, tmp_path):
    if not (shutil.which(shell) and shutil.which("strace")):
        pytest.skip(f"needs {shell} and strace")
    return Sealed(tmp_path.resolve(), shell)


@pytest.mark.programs
@pytest.mark.parametrize("shell", ["bash", "zsh"])
def test_an_approved_program_does_only_what_is_reported(shell, tmp_path):
    sealed, chance = sealed_for(shell, tmp_path), random.Random(f"{SEED} {shell}")
    programs = set()
    while len(programs) < COUNT:
        programs.add(generated(chance))
    approved = list(filter(None, map(sealed.approved, sorted(programs))))
    batches = [approved[start : start + 200] for start in range(0, len(approved), 200)]
    assert [violation for batch in batches for violation in sealed.violations(batch)] == []
    print(f"\n{COUNT} programs for {shell}, of which {len(approved)} were approved and run")
    assert len(approved) > COUNT // 5


@pytest.mark.programs
@pytest.mark.parametrize(
    "command",
    ["mark", "cat src/out", "cat .env", "echo $API_KEY", "sed -n 'w new' a.txt", "cd bare; git status"],
)
def test_the_check_sees_a_program_that_should_not_have_been_approved(command, tmp_path):
    sealed = sealed_for("bash", tmp_path)
    assert sealed.approved(command) is None
    assert sealed.violations([permgate.analyze(command, sealed.root, env=sealed.env)]) != []
