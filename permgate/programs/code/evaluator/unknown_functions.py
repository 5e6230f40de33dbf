"""The rule for a function that permgate doesn't know: it may use any outside path that it is given.

That is how an unfamiliar program's arguments count, too. The exceptions are the functions and keywords
that take a path only as text.
"""

import ast
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, repeat

from permgate.programs.catalog.forms import is_installed_program
from permgate.programs.code.computed import MAY_LEAD_OUT, named_part
from permgate.programs.code.evaluator.containers import in_order, member
from permgate.programs.code.evaluator.effects import CodeEffects
from permgate.programs.code.evaluator.objects import (
    Dictionary,
    FunctionCall,
    Items,
    Preset,
    String,
    Value,
    Values,
    texts,
    weight,
)
from permgate.values import INSTALLED


def _any_of(words: str) -> str:
    """Make one pattern of the patterns that whitespace separates."""
    return f"(?:{'|'.join(words.split())})"


# All that is in these modules, and these built-in functions, take paths only as text.
_TEXT_MODULES = _any_of(
    r"""re regex fnmatch os\.path ntpath pathlib\.PureWindowsPath urllib\.parse json string textwrap shlex
    difflib base64 hashlib html warnings (?:yaml|toml|tomlkit|tomli_w|pickle)\.(?:safe_)?dumps?
    repr ascii bytes bool int float hash type isinstance hasattr getattr all any sum format input
    path(?!\.parse|\.format) url URL URLSearchParams querystring JSON Object Array Buffer
    Math RegExp Symbol Boolean Number
    (?:en|de)codeURI\w* util\.(?:format|inspect) console chalk colors picocolors kleur ora assert
    minimatch micromatch picomatch semver proxyquire jest vi expect module exports Promise
    collections\.Counter mimetypes django\.urls"""
)
# So does a function with one of these names, whatever it belongs to.
_TEXT_FUNCTIONS = _any_of(
    r"""[cp]?print printf pformat s?echo log debug trace info success succeed warn warning error fail critical
    fatal exception exit colored tabulate \w*(?:Error|Exception|Warning|Exit)(?:\.__init__)?
    (?:open\(\)|StringIO\(\)|stdout|stderr|fs|os)\.write(?:lines|Sync)? writerows? writestr stringify
    (?:starts|ends)[wW]ith includes (?:lastI|i)ndexOf replace(?:All)? [lr]?strip r?split remove(?:pre|suf)fix
    (?:is_)?relative_to join escape __getitem__"""
)
# And these methods of strings, lists and regular expressions, if the object's type is unknown.
_TEXT_METHODS = _any_of(
    r"""contains has r?find r?index count (?:full)?match(?:All)? search test exec subn? findall finditer
    translate [lr]just center pad(?:Start|End) localeCompare (?:en|de)code format_map
    append extend insert push unshift update setdefault discard execute(?:many)? json send end"""
)
_takes_text = lru_cache(1_024)(
    re.compile(
        rf"^{_TEXT_MODULES}(?:\.|$)|(?:^|\.){_TEXT_FUNCTIONS}$|^(?:str|Path|/.*)\.{_TEXT_METHODS}$"
    ).search
)
_TEXT_KEYS = _any_of(
    """help description describe message metavar epilog usage example label title regex
    params json headers body query (?:PYTHON|NODE_|LD_LIBRARY_)?PATH"""
)
# In the first argument of these functions, and under these keys, `/home` is part of a URL.
_URL_FUNCTIONS = _any_of(
    r"""get post put patch delete head options all use ws websocket \w*[rR]outer? add_url_rule mount
    fetch request goto visit navigate redirect RedirectResponse url_for urljoin"""
)
_URL_KEYS = _any_of(
    r"\w*(?i:url|uri|href|endpoint|route|prefix)s? base basePath publicPath pathname Location"
)
_OPTION_FUNCTIONS = re.compile(r"add_argument|[oO]ption$|parse_?[aA]rgs$")
_TEST_LIBRARIES = r"unittest|pytest|node:test|bun:test|vitest|@jest/globals|mocha|chai|ava|tape?|uvu"
_NO_SINGLE_PATH = r"(?:[^ ]*+ ){4}|/[^:]*+:/"
"""A sentence, or a search list such as `/usr/bin:/bin`."""


class UnknownFunctions:
    def __init__(self, effects: CodeEffects, argv: list[str]) -> None:
        self._effects = effects
        self._options = {word.lstrip("-").partition("=")[0] for word in argv[1:] if word.startswith("-")}
        """The options on the command line, whose defaults are not used."""
        self._is_off = False

    def note_import(self, module: str) -> None:
        """A test's strings are mostly made up, as `../../etc/passwd` is. So the rule is off in a test."""
        self._is_off |= bool(re.fullmatch(_TEST_LIBRARIES, module))

    def record(self, function_call: FunctionCall) -> None:
        name, arguments, keywords = function_call
        if _OPTION_FUNCTIONS.search(name):
            self._is_off |= "help" in self._options  # The option parser will end the program.
            if self._declares_a_passed_option(function_call):
                return
        if (self._is_off and name != "pytest.main") or _takes_text(name):
            return
        first_key = "url" if re.fullmatch(_URL_FUNCTIONS, name.rpartition(".")[2]) else ""
        for key, (values, node) in [
            *zip(chain([first_key], repeat("")), arguments, strict=False),
            *keywords.items(),
        ]:
            for path in self._paths_in(key, values, set()):
                self._use(path, node)

    def _declares_a_passed_option(self, function_call: FunctionCall) -> bool:
        """Say whether it is like `add_argument("--out", default=...)`, and the command line has `--out`."""
        names = re.findall(
            r"(?<![^ ,])-*(\w[\w-]*)", " ".join(texts(function_call.values(0) + function_call.values(1)))
        )
        return not self._options.isdisjoint(names)

    def _paths_in(self, key: str, values: Values, seen: set[Value]) -> Iterator[str]:
        """Give the strings that may be paths, from any depth of lists and dictionaries."""
        # Most values are no path at all, and matching the key is the slower test.
        candidates = [
            each
            for each in values
            if (
                self._may_be_a_path(each)
                if isinstance(each, String)
                else isinstance(each, Items | Dictionary)
            )
        ]
        if (
            not candidates
            or re.fullmatch(_TEXT_KEYS, key)
            or (key in self._options and member(values, "default"))
        ):
            return
        is_url = re.fullmatch(_URL_KEYS, key)
        for value in candidates:
            if isinstance(value, String):
                if not (is_url and self._may_be_a_route(value)):
                    yield value.value
            elif value not in seen:
                seen.add(value)
                self._effects.spend(weight(value))
                for name, part in (
                    value.entries.items()
                    if isinstance(value, Dictionary)
                    else zip(repeat(value), in_order((value,)))
                ):
                    yield from self._paths_in(key if is_url else texts((name,))[0], part, seen)

    def _may_be_a_path(self, string: String) -> bool:
        text = string.value
        if ("/" not in text and text != "..") or re.match(_NO_SINGLE_PATH, text):
            return False
        if isinstance(string, Preset):  # The shell has judged the arguments and the variables already.
            return text == self._effects.variable("HOME").value
        return not (text.startswith(INSTALLED) or is_installed_program(text))

    def _may_be_a_route(self, string: String) -> bool:
        home = self._effects.variable("HOME").value
        return string.value.startswith("/") and not (string.is_path or string.value.startswith(home + "/"))

    def _use(self, path: str, node: ast.expr) -> None:
        effects = self._effects
        for host in effects.hosts_for(path):
            effects.spend(4)
            named = named_part(path, host)
            # A plain relative path leads out only through a symlink.
            top, slash, _ = named.partition("/")
            if re.search(MAY_LEAD_OUT, named) or (
                top and slash and host.resolve(top) not in effects.absolute(top)
            ):
                host.touch_if_path(effects.word(node, named))
