"""The HTML report, as a reviewer uses it in a real browser."""

import re
import shutil

import pytest

import permgate
from permgate.report.lint_html import lint_html
from permgate.report.lint_text import lint_text
from tests.transcripts import sessions
from tests.transcripts.sessions import ROOT, Claude, plain_session, write

SCREENS = {"laptop": {"width": 1280, "height": 800}, "phone": {"width": 320, "height": 640}}


@pytest.fixture(scope="module")
def browser():
    names = ("chromium", "chromium-browser", "google-chrome")
    if not (program := next(filter(None, map(shutil.which, names)), None)):
        pytest.skip("needs Chromium or Chrome on PATH")
    api = pytest.importorskip("playwright.sync_api", reason="needs playwright, from the test extra")
    with api.sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        yield browser
        browser.close()


@pytest.fixture
def show(browser, tmp_path):
    """Open a report, or the report on some commands. Any error in the page's script fails the test."""
    context = browser.new_context(permissions=["clipboard-read", "clipboard-write"])
    page, errors = context.new_page(), []
    page.on("pageerror", lambda error: errors.append(error))
    page.set_default_timeout(20_000)

    def show(report, **options):
        if isinstance(report, list):
            report = permgate.lint(write(tmp_path / "s.jsonl", plain_session(*report)), **options)
        (tmp_path / "report.html").write_text(lint_html(report))
        page.goto((tmp_path / "report.html").as_uri())
        return page

    yield show
    context.close()
    assert errors == []


def texts(page, selector):
    return [text.strip() for text in page.locator(selector).all_text_contents()]


def test_the_page_is_ascii_and_refers_to_nothing_else(report, hostile_report):
    assert not re.search(r"https?:|\b(?:src|href)=|url\(|@import", lint_html(report))
    page = lint_html(hostile_report)
    assert (page.isascii(), page.count("<script"), page.count("<img"), page.count("<!--")) == (True, 2, 0, 0)


def test_a_page_for_a_run_that_read_nothing_says_so(tmp_path):
    assert '<h1 class="failed">Nothing was checked: no sessions found' in lint_html(permgate.lint(tmp_path))


def test_a_page_with_no_prompt_but_an_unread_file_is_no_all_clear(tmp_path, show):
    page = show(permgate.lint([write(tmp_path / "s.jsonl", plain_session("ls")), tmp_path / "gone.jsonl"]))
    assert page.inner_text("h1.incomplete").startswith("Incomplete: skipped 1 file")
    assert "gone.jsonl" in page.inner_text("#skipped li")


def test_the_charts_and_a_finding_s_steps(report, show):
    page = show(report)
    assert texts(page, ".tile b") == ["4", "1", "1", "1", "2", "1"]
    assert texts(page, "#destinations button > :not(.bar)") == [
        *("/home/ann/notes", "3", "1"),
        *("/home/ann/.ssh credentials", "1", "0"),
    ]
    assert texts(page, "#timeline button") == ["5"]
    page.select_option("[name=client]", "claude")
    assert texts(page, "article:first-of-type mark") == ["cd src", "../../notes/a.md"]
    assert texts(page, "article:first-of-type li") == [
        "starts in /home/ann/proj",
        "cd src → /home/ann/proj/src",
        "../../notes/a.md → reads /home/ann/notes/a.md, outside /home/ann/proj",
    ]


def test_each_filter_narrows_the_list(report, show):
    page, counts = show(report), []
    for step in (
        lambda: page.select_option("[name=client]", "codex"),
        lambda: page.select_option("[name=outcome]", "refused"),
        lambda: page.fill("[name=text]", "B.MD"),
        lambda: page.click(".tile.unknown"),
        lambda: page.click(".tile.repeat"),
        lambda: page.click("#destinations button"),
        lambda: page.click("#timeline button"),
        lambda: page.click("#projects button:has-text('proj')"),
    ):
        step()
        counts.append(int(page.inner_text("#shown").split()[1]))
        page.click("#filters [type=reset]")
    assert counts == [2, 1, 1, 1, 1, 3, 5, 3]


def test_a_destination_s_bar_shows_what_was_done_there(show):
    page = show(["cp ~/.ssh/id_rsa /srv/out/a"])
    bars = {path: f"#destinations button:has-text('{path}') i" for path in (".ssh", "/srv/out")}
    assert {path: page.get_attribute(bar, "class") for path, bar in bars.items()} == {
        ".ssh": "read",
        "/srv/out": "write",
    }


def test_the_middle_of_a_long_command_can_be_found_and_expanded(show):
    command = f"echo {'a ' * 400} needle {'b ' * 400}; cat ../x"
    page = show([command, "cat ../y/z"])
    assert "needle" not in texts(page, "article pre")[0]
    page.click("article .expand")
    assert texts(page, "article pre")[0] == command
    page.fill("[name=text]", "needle")
    assert texts(page, "article pre") == [command]


def test_repeats_are_folded_under_their_prompt(show):
    page = show(["cat ../lib/a", "cat ../lib/b", "cat ../lib/c"])
    assert texts(page, "pre") == ["cat ../lib/a"]
    page.click("text=2 repeats that a yes to this covers")
    page.wait_for_selector(".repeats pre")
    assert texts(page, ".repeats pre") == ["cat ../lib/b", "cat ../lib/c"]
    page.fill("[name=text]", "lib/c")
    assert texts(page, "pre") == ["cat ../lib/c"]


def test_among_thousands_the_counts_follow_the_filter_and_more_only_adds(show):
    page = show(
        [f'cat "$F" {"odd" if number % 2 else "even"}{number}' for number in range(2400)] + ["touch ../a/b"]
    )
    assert (page.inner_text("#shown"), page.inner_text("#period")) == (
        "Showing 200 of 2,401 calls",
        "2,401 calls with no time",
    )
    page.evaluate("document.querySelector('article').isOld = true")
    for _ in range(10):
        page.dispatch_event("#more", "click")
    assert page.locator("article").count() == 2200
    assert page.evaluate("document.querySelector('article').isOld")
    page.fill("[name=text]", '" odd')
    assert page.inner_text("#shown") == "Showing 200 of 1,200 matching calls (2,401 without filters)"
    assert texts(page, ".tile b") == ["1,200", "0", "0", "1,200"]


def test_a_filter_that_hides_everything_says_so_and_offers_to_clear(report, show):
    page = show(report)
    page.fill("[name=text]", "no such word")
    assert "They hide all 5 listed calls" in page.inner_text("#nothing")
    assert page.is_hidden("#charts")
    page.click("text=Clear the filters")
    assert (page.input_value("[name=text]"), page.inner_text("#shown")) == ("", "Showing 5 of 5 calls")
    assert page.is_hidden("#nothing")


def test_after_going_back_or_reloading_the_controls_and_the_list_agree(report, show):
    page = show(report)
    page.select_option("[name=client]", "codex")
    page.fill("[name=text]", "touch")
    page.goto("about:blank")
    for step in (page.go_back, page.reload):
        step()
        assert [page.input_value(f"[name={name}]") for name in ("client", "text")] == ["codex", "touch"]
        assert texts(page, "article pre") == ["touch ../notes/b.md"]


def test_the_rest_of_the_destinations_open(show):
    page = show([f"cat /srv/place{number}/a" for number in range(37)])
    page.click("text=and 27 more")
    assert len(texts(page, "#destinations .path")) == 37


def test_projects_and_allowed_escapes_are_counted(tmp_path, show):
    records = Claude().running("cat ../a/b", "touch /tmp/x", "ls") + Claude("/srv/app", "s2").running("ls")
    files = [write(tmp_path / "a.jsonl", records[:8]), write(tmp_path / "b.jsonl", records[8:])]
    page = show(permgate.lint(files))
    assert texts(page, "#projects button span") == [
        *("/home/ann/proj", "1", "1", "1", "3"),
        *("/srv/app", "0", "0", "0", "1"),
    ]
    assert "1 escape that the policy lets through" in page.inner_text("#totals")


def test_a_suggestion_is_copied_with_nothing_else(show):
    page = show(["cat '../my docs/a'", "cat '../my docs/b'"], suggest=True)
    command = "permgate allow '/home/ann/my docs' --root /home/ann/proj"
    page.click("#suggestions .copy")
    page.wait_for_selector("text=Copied")
    assert [page.evaluate("navigator.clipboard.readText()"), *texts(page, "#suggestions pre")] == [
        command
    ] * 2


def test_recorded_text_stays_text(hostile_report, show):
    page = show(hostile_report)
    assert (texts(page, "img"), texts(page, "article pre")) == (
        [],
        ["cat '../</script><img src=x onerror=document.title=1>\\x1b[2J\\u202e{0}[a](b)'"],
    )


def test_a_shell_s_ls_and_the_ls_tool_are_told_apart(tmp_path, show):
    request = {"type": "toolCall", "id": "t", "name": "ls", "arguments": {"path": "/srv/a"}}
    records = [*sessions.pi_session("ls /srv/a"), sessions.pi_message("assistant", content=[request])]
    report = permgate.lint(write(tmp_path / "s.jsonl", records))
    assert "line 5  [ls tool] ls /srv/a" in "\n".join(lint_text(report, colour=False))
    page = show(report)
    for tool in ("shell", "ls tool"):
        page.select_option("[name=tool]", tool)
        assert (texts(page, "article pre"), texts(page, "article .badge")[1]) == (["ls /srv/a"], tool)


def test_among_the_calls_that_write_the_written_destination_comes_first(show):
    page = show(["cp /srv/source/a /srv/dest/a", "cp /srv/source/b /srv/dest/b", "cp /srv/source/a /srv/z/a"])
    page.click(".tile:has-text('may write or run')")
    assert texts(page, "#destinations button > :not(.bar)") == [
        *("/srv/dest", "2", "2"),
        *("/srv/z", "1", "1"),
        *("/srv/source", "3", "0"),
    ]


def test_the_headings_agree_with_the_table_where_a_session_spans_roots(tmp_path, show):
    records = plain_session("cat /srv/lib/a") + plain_session(*["cat /srv/lib/a"] * 3, root="/home/ann/b")
    page = show(permgate.lint(write(tmp_path / "s.jsonl", [{**each, "session": "s"} for each in records])))
    assert texts(page, "#projects button span") == [
        ROOT,
        "1",
        "1",
        "0",
        "1",
        "/home/ann/b",
        "0",
        "3",
        "0",
        "3",
    ]
    assert texts(page, "hgroup > *") == [ROOT, "1 prompt, 1 flagged", "/home/ann/b", "0 prompts, 3 flagged"]
    assert page.locator("hgroup:has-text('/home/ann/b') ~ article").count() == 3


def test_the_tiles_give_the_header_s_counts_and_narrow_each_other(show):
    reads = ["cat /srv/a/1", "cat /srv/a/1", "cat /srv/b/1"]
    page = show([*reads, "cat ~/.ssh/id_rsa", "rm /srv/c/1", "touch /srv/d/1", "touch /srv/d/1"])
    page.click(".tile.prompt")
    assert "1 credentials, 1 delete, 1 write, 2 read" in page.inner_text("#totals")
    assert texts(page, ".tile[name=kind]") == ["1credentials", "1deletes", "1may write or run", "2reads"]
    page.click(".tile.read")
    assert (texts(page, "pre"), page.inner_text("#shown").split()[1]) == (
        ["cat /srv/a/1", "cat /srv/b/1"],
        "2",
    )
    assert page.evaluate("document.activeElement.value") == "read"


@pytest.mark.parametrize("screen", SCREENS)
@pytest.mark.parametrize("chart", ["destinations", "timeline", "projects"])
def test_a_bar_brings_a_finding_into_view_and_a_second_click_clears_it(report, show, screen, chart):
    page = show(report)
    page.set_viewport_size(SCREENS[screen])
    page.click(f"#{chart} button")
    at_command = """() => {
        const command = document.querySelector("article pre"), box = command.getBoundingClientRect();
        return command.contains(document.elementFromPoint(box.left + 5, box.top + 5));
    }"""
    assert (page.evaluate(at_command), "matching" in page.inner_text("#shown")) == (True, True)
    page.click(f"#{chart} button")
    assert page.inner_text("#shown") == "Showing 5 of 5 calls"


def test_with_all_calls_a_tile_leaves_the_flagged_ones(show):
    page = show(["ls"] * 153 + ["cat ../a/b"], all_calls=True)
    page.click(".tile.flagged")
    assert texts(page, "article pre") == ["cat ../a/b"]


def test_show_more_puts_the_focus_on_the_first_new_card(show):
    page = show([f'cat "$F" {number}' for number in range(450)])
    for first in (200, 400):
        page.press("#more", "Enter")
        assert texts(page, "article:focus pre") == [f'cat "$F" {first}']


def test_the_page_explains_its_terms_and_says_that_rm_deletes(show):
    page = show(["rm ../a/b"])
    assert texts(page, "#terms b") == ["prompt", "repeat"]
    assert texts(page, "article .badge")[0] == "deletes"
    assert texts(page, "article li")[1] == f"../a/b → deletes /home/ann/a/b, outside {ROOT}"


@pytest.mark.parametrize("screen", SCREENS)
def test_no_heading_breaks_inside_a_word_and_no_numbers_overlap(tmp_path, show, screen):
    days = [{"command": 'cat "$F"', "root": ROOT, "time": 1_770_000_000 + day * 86400} for day in range(30)]
    page = show(permgate.lint(write(tmp_path / "s.jsonl", [*days * 12, *plain_session("cat /srv/a/b")])))
    page.set_viewport_size(SCREENS[screen])
    word_boxes = """nodes => nodes.flatMap((node) => [...node.textContent.matchAll(/\\S+/g)].map((word) => {
        const range = new Range();
        range.setStart(node.firstChild, word.index);
        range.setEnd(node.firstChild, word.index + word[0].length);
        return [...range.getClientRects()].map((box) => [box.left, box.right]);
    }))"""
    assert set(map(len, page.eval_on_selector_all("h1, small.row span", word_boxes))) == {1}
    edges = [edge for [box] in page.eval_on_selector_all("#timeline small", word_boxes) for edge in box]
    assert (len(edges), edges) == (60, sorted(edges))
    assert page.evaluate("document.documentElement.scrollWidth") == SCREENS[screen]["width"]


def test_command_rules_are_suggested_even_with_no_call_to_list(show):
    page = show(["pytest", "ls"], suggest=True)
    assert page.inner_text("#suggestions pre") == '[commands]\nallow = [\n    "pytest",  # gains 1 call\n]'
    assert (page.is_visible("#suggestions pre"), page.is_visible("#filters")) == (True, False)
