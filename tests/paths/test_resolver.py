"""The resolvers, over names alone, over a given file system and over the disk."""

import os
import random

import pytest

import permgate
from permgate.paths import MACOS_ALIASES, Disk, Mounted, Resolver, within


class Files:
    """A file system in memory. Bytes are a file's content, text is a link's, and None is a directory."""

    def __init__(self, contents):
        self.contents, self.asked = contents, []

    def kind(self, path):
        self.asked.append(path)
        if path not in self.contents:
            return None
        return {bytes: "file", str: "link"}.get(type(self.contents[path]), "directory")

    def read_link(self, path):
        return self.contents[path]

    def entries(self, directory):
        inside = [path for path in self.contents if os.path.dirname(path) == directory]
        return {os.path.basename(path): self.kind(path) for path in inside}

    def read_file(self, path, size):
        return self.contents[path][:size]


@pytest.mark.parametrize(
    ("top", "path", "is_within"),
    [
        ("/a", "/a", True),
        ("/a", "/a/b", True),
        ("/a", "/ab", False),
        ("/a", "/b/a", False),
        ("/a/b", "/a", False),
        ("/", "/", True),
        ("/", "/a", True),
    ],
)
def test_a_path_is_within_a_directory_by_whole_names(top, path, is_within):
    assert within(top, path) is is_within
    assert Resolver().respell(top, path) == (path if is_within else None)


@pytest.mark.parametrize(
    ("path", "base", "resolved"),
    [
        ("a/./b//c/", "/p", "/p/a/b/c"),
        ("", "/p", "/p"),
        ("a", "/", "/a"),
        ("/a", "/p", "/a"),
        ("//a", "/p", "/a"),
        ("../../../a", "/p/q", "/a"),
        ("..", "/p", "/"),
        ("/tmp/a", "/p", "/private/tmp/a"),
        ("tmp/a", "/", "/private/tmp/a"),
        ("/tmpfs/a", "/p", "/tmpfs/a"),
        ("/tmp/../a", "/p", "/private/a"),
    ],
)
def test_names_alone_are_resolved_through_the_aliases(path, base, resolved):
    assert Resolver(MACOS_ALIASES).resolve(path, base) == resolved


@pytest.mark.parametrize("seed", range(5))
def test_the_disk_is_resolved_as_realpath_does(tmp_path, seed):
    choose, top = random.Random(seed), tmp_path.resolve()
    for folder in ("a/a/a", "a/b", "ab/a"):
        (top / folder).mkdir(parents=True)
    links = {
        "a/up": "..",
        "a/b/far": f"{top}/ab/a",
        "ab/a/up": "../../a/up/a/a",
        "far": "a/b/far/",
        "b": "no",
    }
    for link, target in links.items():
        (top / link).symlink_to(target)
    for _ in range(200):
        relative = "/".join(["a", *choose.choices(["a", "b", "ab", "up", "far", "..", ".", ""], k=4)])
        expected = os.path.realpath(top / relative)
        assert Disk().resolve(relative, str(top)) == Disk().resolve(f"{top}/{relative}", "/srv") == expected


def test_a_link_beside_the_root_whose_name_starts_like_it_is_followed(world):
    (world.home / "proj2").symlink_to("other")
    (world.home / "projsrc").symlink_to("other")
    analysis = world.analyze(f"cat {world.home}/proj2/a {world.home}/projsrc/b {world.root}/link-out/c")
    assert [world.short(path) for path in analysis.external_paths] == ["~/other/a", "~/other/b", "~/other/c"]


def test_only_the_last_link_can_be_kept():
    resolver = Mounted(Files({"/a": "b", "/b": None, "/b/c": "/d"}))
    assert resolver.resolve("/a/c") == resolver.resolve("/a/c/", follow=False) == "/d"
    assert resolver.resolve("/a/c", follow=False) == "/b/c"


@pytest.mark.parametrize("links", [40, 41])
def test_as_many_links_are_followed_as_linux_follows(links):
    chain = Files({f"/{number}": f"{number + 1}" for number in range(links)})
    assert Mounted(chain).resolve("/0") == "/40"


@pytest.mark.parametrize(
    "path", ["/proc/self/cwd/../a", "/proc/1/root/a", "/dev/stdin", "/dev/fd/3/a", "/dev/fd"]
)
def test_a_link_that_depends_on_the_process_is_not_followed(path):
    links = dict.fromkeys(("/proc/self", "/proc/1", "/dev/stdin", "/dev/fd", "/dev/fd/3"), "/elsewhere")
    assert Mounted(Files({"/proc": None, "/dev": None, **links})).resolve(path) == path


def test_other_links_in_dev_are_followed():
    assert Mounted(Files({"/dev": None, "/dev/shm": "/run/shm"})).resolve("/dev/shm/a") == "/run/shm/a"


def test_names_alone_know_of_no_file(tmp_path):
    (tmp_path / "a").write_text("text")
    resolver, folder, file = Resolver().afresh(), str(tmp_path), str(tmp_path / "a")
    assert (resolver.exists(file), resolver.is_directory(folder)) == (False, False)
    assert (resolver.entries(folder), resolver.text(file, 10), resolver.work_tree(folder)) == ({}, None, None)
    assert resolver.permits(file, os.X_OK)


def test_a_file_system_gives_kinds_and_entries():
    resolver = Mounted(Files({"/a": None, "/a/file": b"", "/a/link": "file"}))
    paths = ("/a", "/a/file", "/a/missing")
    assert [resolver.exists(path) for path in paths] == [True, True, False]
    assert [resolver.is_directory(path) for path in paths] == [True, False, False]
    assert [resolver.entries(path) for path in paths] == [{"file": "file", "link": "link"}, {}, {}]


def test_a_text_is_read_whole_or_not_at_all():
    files = Files({"/a": b"1234", "/folder": None, "/marked": "\ufeffé".encode()})
    resolver = Mounted(files)
    assert [resolver.text("/a", most) for most in (3, 4, 5)] == [None, "1234", "1234"]
    assert [resolver.text(path, 9) for path in ("/folder", "/missing", "/marked")] == [None, None, "é"]


@pytest.mark.parametrize("over_the_disk", [True, False])
def test_a_file_is_not_read_for_a_command_that_ran_long_ago(tmp_path, over_the_disk):
    file = tmp_path / "a"
    file.write_text("now")
    files = Files({str(file): b"now"})
    for current, text in ((True, "now"), (False, None)):
        resolver = Disk(current=current) if over_the_disk else Mounted(files, current=current)
        assert resolver.text(str(file), 9) == resolver.afresh().text(str(file), 9) == text


def test_a_usual_top_level_name_counts_unless_the_file_system_is_known_to_lack_it():
    files = Files({"/data": None})
    resolvers = (Resolver(), Mounted(files, current=False), Mounted(files))
    found = [[name for name in ("Users", "data", "api") if each.is_top_level(name)] for each in resolvers]
    assert found == [["Users"], ["Users", "data"], ["data"]]


def test_the_file_system_is_asked_once_and_anew_by_a_fresh_resolver():
    files = Files({})
    resolver = Mounted(files)
    assert resolver.resolve("/a/b/c") == resolver.resolve("/a/b/c") == "/a/b/c"
    assert files.asked == ["/a"]
    files.contents["/a"] = "/z"
    assert resolver.afresh().resolve("/a/b/c") == "/z/b/c"


@pytest.mark.parametrize("path", ["/a\0b", "/" + "a" * 100_000], ids=["NUL", "long"])
def test_the_file_system_is_not_asked_about_a_name_that_no_file_can_have(path):
    files = Files({})
    assert (Mounted(files).exists(path), files.asked) == (False, [])


def test_the_file_system_is_not_asked_about_a_name_known_only_at_run_time():
    files = Files({"/p": None})
    analysis = permgate.analyze('cat "/p/a$NAME.txt"', "/p", env={}, filesystem=files)
    assert analysis.verdict == "unknown"
    assert [path for path in files.asked if path.startswith("/p/a")] == []


def test_a_file_system_that_raises_is_asked_no_more_and_gives_unknown():
    class Failing(Files):
        def kind(self, path):
            if super().kind(path) is None:
                raise OSError("the container is gone")
            return "directory"

    files = Failing({"/": None, "/p": None})
    analysis = permgate.analyze("cat a b c", "/p", env={}, filesystem=files)
    assert analysis.verdict == "unknown"
    assert any("the container is gone" in access.reason for access in analysis.accesses)
    assert len([path for path in files.asked if path not in files.contents]) == 1


def test_the_work_tree_is_the_nearest_directory_with_a_git_entry():
    folders = dict.fromkeys(("/a", "/a/.git", "/a/b", "/a/b/c", "/z"))
    resolver = Mounted(Files(folders | {"/a/b/.git": b"gitdir: elsewhere"}))
    assert [resolver.work_tree(each) for each in ("/a", "/a/b/c", "/z")] == ["/a", "/a/b", None]
    assert Mounted(Files({"/.git": None})).work_tree("/z") == "/"


def test_another_name_of_a_directory_is_respelled(tmp_path, monkeypatch):
    """A bind mount, or a disk that ignores letter case, gives two names the same inode."""
    top = tmp_path.resolve()
    for name in ("proj", "PROJ", "other"):
        (top / name).mkdir(exist_ok=True)
    for function in (os.stat, os.lstat):
        monkeypatch.setattr(
            os,
            function.__name__,
            lambda path, real=function, **options: real(str(path).replace("PROJ", "proj"), **options),
        )
    paths = ("PROJ", "PROJ/new/a", "other/a", "missing/a")
    respelled = [Disk().respell(f"{top}/proj", f"{top}/{path}") for path in paths]
    assert respelled == [f"{top}/proj", f"{top}/proj/new/a", None, None]
    assert Disk().respell(f"{top}/proj", f"{top}/other") is None
    assert Disk().respell(f"{top}/missing", f"{top}/proj/a") is None
    assert Disk().respell(f"{top}/missing", f"{top}/missing/a") == f"{top}/missing/a"


def test_the_disk_says_what_may_be_run(tmp_path):
    for name, mode in (("text", 0o644), ("program", 0o755)):
        (tmp_path / name).touch(mode)
    assert [Disk().permits(str(tmp_path / name), os.X_OK) for name in ("text", "program")] == [False, True]
