"""Hypothesis strategies for nested, harmless shell programs.

`step` is a stand-in program that only has an exit status. `@` becomes a number, so that each file
name tells which word it came from. Only literal relative paths are ever written to.
"""

import itertools
import re
import shlex

from hypothesis import strategies as st

PRELUDE = "d=src; p=README.md; set -- docs src; f() { :; }; g() { :; }; cd .; "


def lines(text):
    return st.sampled_from([line.strip() for line in text.strip().split("\n")])


def filled(templates, **strategies):
    """Fill each `<name>` in a template with a fresh draw."""

    @st.composite
    def fill(draw):
        return re.sub(r"<(\w+)>", lambda match: draw(strategies[match[1]]), draw(templates))

    return fill()


LITERAL_DIRECTORY = st.sampled_from(
    [
        *["src", "src/lib", "docs", '"$HOME/proj/src"', "~/proj/src/lib", "~/proj"] * 3,
        *["lib", "..", "../docs", ".", "''", "missing", "new", "build", "link-in", "link-in/..", "'my dir'"],
        *["link-in/../lib", "link-out", "README.md", "src/../docs", "s*c", "made-link", "missing/.."],
    ]
)
DIRECTORY = st.one_of(
    LITERAL_DIRECTORY,
    LITERAL_DIRECTORY,
    st.sampled_from(
        ['"$d"', "$d", "${d:-docs}", '"${1:-src}"', '"$OLDPWD"', "~-", '"$PWD/lib"', "-", '"$(pwd)"']
    ),
)
FILE = st.sampled_from(
    [
        *["f@", "src/f@", "../f@", "./f@"] * 3,
        *["../../f@", "lib/../f@", "link-in/../f@", "link-in/../../f@", "link-out/f@", "made-link/../f@"],
        *['"$d"/f@', '"$p"', "$p", '"$PWD"/f@', '"$OLDPWD/f@"', "~+/f@", "~-/f@", "~/proj/f@", "{.,src}/f@"],
        *["$'\\x2e'/f@", '.""./f@', "s\\rc/f@", '"${d%/*}"/f@', '"${p##*/}"', '"./${d/src/docs}/f@"', '"$@"'],
        *['"$(pwd -P)"/f@', '"$(echo src)"/f@', "[sd]*/main.py", '"${a[@]}"', "${p:0:3}f@", '"${d:+$d/}f@"'],
        *['"${a[0]}"', '"${a[2]-f@}"', '"${a[@]: -1}"', '"${m[@]}"', '"./${m[k]}"'],
    ]
)
WRITTEN = st.sampled_from(["out@", "out@", "../out@", "src/out@", "missing/out@", "/dev/null"])
CD = filled(
    lines(
        """
        cd <dir>
        cd <dir>
        cd <dir>
        cd <dir> || exit
        cd <dir> 2>/dev/null
        cd -- <dir>
        cd -P <dir>
        cd -L <dir>
        "cd" <dir>
        X=1 cd <dir>
        builtin cd <literal>
        command cd <literal>
        time cd <dir>
        ! cd <dir>
        CDPATH=src cd <dir>
        pushd <dir> >/dev/null
        pushd >/dev/null
        pushd +1 >/dev/null
        pushd -n <literal> >/dev/null
        popd >/dev/null
        popd +1 >/dev/null
        """
    ),
    dir=DIRECTORY,
    literal=LITERAL_DIRECTORY,
)
USE = filled(
    lines(
        """
        cat <file>
        cat <file>
        cat <file> <file>
        cat 2>/dev/null <file>
        cat <file> > <out>
        echo x > <out>
        step >> <out> 2>&1
        > <out>
        """
    ),
    file=FILE,
    out=WRITTEN,
)
OTHER = filled(
    lines(
        """
        step
        step
        step
        true
        false
        f <dir>
        g
        d=<dir>
        p=<plain>
        local d=<dir>
        export p=<plain>
        d=$(cd <dir> >/dev/null && pwd)
        a=(<plain> <plain>)
        a+=(<plain>)
        read -r p <<< <plain>
        set -- <dir> <dir>
        shift
        set -e
        set +e
        set -P
        set -o pipefail
        shopt -s lastpipe
        step || exit
        step || return
        step && break
        step && continue
        step || break 2
        exit 0
        return 1
        [ -d <dir> ]
        [[ $d == src* ]]
        [ $? -ne 0 ]
        mkdir -p new
        rmdir build
        ln -s src/lib made-link
        a[1]=<plain>
        a[-1]=<plain>
        a[5]=<plain>
        unset 'a[0]'
        unset 'a[1]'
        a=("${a[@]:1}")
        m[k]=<plain>
        unset 'm[k]'
        p=${m[k]:-<plain>}
        p=${a[1]:-<plain>}
        read -r d p <<< "src <plain>"
        IFS=: read -r d p <<< docs:<plain>
        read d p <<< 'a\\ b <plain>'
        read -r p < /dev/null
        read -ra a <<< ''
        read -ra a <<< "<plain> <plain>"
        [ ${#a[@]} -gt 1 ]
        set -- -q <plain>; OPTIND=1; while getopts q o; do :; done; shift $((OPTIND - 1))
        """
    ),
    dir=DIRECTORY,
    plain=st.sampled_from(["f@", "src/f@", "../f@", "'src/f@ f@'"]),
)
COMPOUNDS = lines(
    r"""
    <a>; <a>
    <a>; <a>; <a>
    <a>\n<a>
    <a> && <a>
    <a> && <a> && <a>
    <a> || <a>
    <a> && <a> || <a>
    <a> &&\n<a>
    ( <a> )
    { <a>; }
    ! { <a>; }
    time { <a>; }
    { <a>; } > <out>
    { <a>; } | { <a>; }
    step 2>&1 | step | { <a>; }
    { { <a>; } & wait; }
    echo "$( <a> )" >/dev/null
    x=$( <a> )
    : <( <a> ); wait $!
    : <<END<depth>\n  $( <a> )\nEND<depth>\n:
    : <<'END' && <use>\ncd ..\nEND\n:
    if <a>; then <a>; fi
    if step; then <a>; else <a>; fi
    if <a>; then <a>; elif step; then <a>; else <a>; fi
    case $d in src) <a>;; s*|docs) <a>;& *) <a>;; esac
    case $(step || echo n) in n) <a>;; *) <a>;; esac
    <many>; <use>
    for d in src docs; do <a>; done
    for i in 1 2 3; do <a>; done
    for d in s*/ d*/; do ( <a> ); done
    for d; do <a>; done
    while step; do <a>; done
    until step; do <a>; done
    while read -r d <&7; do <a>; done 7<<< src
    printf '%s\\n' src docs | while read -r d; do <a>; done
    f() { <a>; }; <a>; f <dir>
    g() ( <a> ); g
    eval <quoted>
    trap <trapped> EXIT
    ( trap '[ $? -eq 0 ] || '<trapped> EXIT; <a>; step )
    ( trap '[ $? -ne 0 ] && '<trapped> ERR; <a>; step )
    for p in "${a[@]}"; do <a>; done
    echo src | { read -r d; <a>; }
    """
).map(lambda template: re.sub(r"(?<!\\)\\n", "\n", template).replace("\\\\", "\\"))


# Past four ways in one directory, worlds are joined. Each of these branches is reached by some statuses.
MANY_BRANCHES = filled(
    lines(
        """
        if step; then <set>; elif step; then <set>; elif step; then <set>; elif step; then <set>; else <set>; fi
        case $(step || echo a)$(step || echo b)$(step || echo c) in a) <set>;; b) <set>;; c) <set>;; ab) <set>;; ac) <set>;; *) <set>;; esac
        step && <set>; step && <set>; step && <set>; step && <set>
        """  # noqa: E501
    ).map(lambda template: f'{template}; cat "$p" "$d"/f@; g'),
    set=filled(
        lines(
            """
            p=src/f@
            p=f@
            d=<dir>
            a+=(f@)
            export p=f@
            g() { cat <file>; }
            g() { cat f@; }
            """
        ),
        dir=LITERAL_DIRECTORY,
        file=FILE,
    ),
)
ONLY_IN_ZSH = filled(
    lines(
        """
        cd -q <dir>
        chdir <dir>
        noglob cd <dir>
        cd src docs
        pushd -q <dir>
        popd -q
        echo x >! <out>
        echo x >>! <out>
        echo x > <out> > <out>
        cat $a
        cat $a[1] ${a[-1]}
        cat ${=p}
        cat ${d:h}/f@ $p:t
        cat ${PWD:h:t} ${d:A}/f@
        cat ${p:r}
        cat **/m*.py
        cat *.none(N) f@
        echo <dir> | read d
        true | cd <dir>
        p=$(print -r -- <dir>)
        """
    ),
    dir=DIRECTORY,
    out=WRITTEN,
)
# These are options and builtins that zsh lacks, for which `unknown` is the right answer.
NOT_IN_ZSH = re.compile(r"set -P|shopt|pushd -n|read -ra|unset 'a")


def statements(depth, shell):
    leaf = st.one_of(CD, CD, USE, USE, OTHER, OTHER)
    if shell == "zsh":
        leaf = st.one_of(leaf, leaf, leaf, ONLY_IN_ZSH).filter(lambda text: not NOT_IN_ZSH.search(text))
    if depth == 0:
        return leaf
    inner = statements(depth - 1, shell)
    nested = filled(
        COMPOUNDS,
        a=inner,
        many=MANY_BRANCHES,
        depth=st.just(str(depth)),
        quoted=inner.map(shlex.quote),
        trapped=USE.map(shlex.quote),
        use=USE,
        out=WRITTEN,
        dir=DIRECTORY,
    )
    return st.booleans().flatmap(lambda is_nested: nested if is_nested else leaf)


def numbered(parts):
    numbers = itertools.count()
    body = re.sub(r"(?<=f)@|(?<=out)@", lambda _: str(next(numbers)), "\n".join(parts))
    return f"{PRELUDE}a=(); typeset -A m; {body}"


def programs(shell):
    # The oracle tries all statuses of only the first four steps, so the many branches mostly come first.
    first = st.one_of(statements(3, shell), statements(3, shell), statements(3, shell), MANY_BRANCHES)
    return st.tuples(first, statements(2, shell), statements(2, shell), USE).map(numbered)
