"""Whatever state the resident process is in, the registered hook gives the right decision."""

import marshal
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from permgate.clients.client import TIMEOUT_SECONDS
from permgate.hook import ipc, resident
from permgate.storage import cache_directory
from tests.resident.conftest import ESCAPE, eventually, members


def works(*argv):
    return shutil.which(argv[0]) and subprocess.run(argv, capture_output=True).returncode == 0


def test_the_first_call_starts_it_and_it_serves_the_next(hook, user):
    assert not hook.is_served()
    pid, _ = hook.ready()
    assert hook.is_served()
    assert [hook("ls lib"), hook(f"echo {'a' * 100_000} > ../out")] == ["pass", "ask"]
    assert [record["paths"] for record in user.logged()] == [
        [f"{user.home}/src/{name}"] for name in ("other/notes.txt", "other/notes.txt", "out")
    ]
    assert hook.pids() == [pid]
    assert hook.directory.stat().st_mode & 0o777 == 0o700


def test_a_failure_comes_through_as_it_is(hook, user):
    hook.warm()
    served, alone = (hook.begin(PERMGATE_RESIDENT=switch) for switch in "10")
    output, errors = served.communicate("[]")
    assert (output, errors, served.returncode) == (*alone.communicate("[]"), 2)
    assert errors.startswith("permgate: the call is stopped: malformed payload")


def test_a_payload_past_the_limit_is_refused_before_its_end(hook):
    hook.warm()
    process = hook.begin()
    _, errors = process.communicate(" " * (70 << 20))
    assert (process.returncode, "over the size limit" in errors) == (2, True)


def test_each_call_has_its_own_environment_and_the_settings_of_the_moment(hook, user):
    assert hook(TMPDIR=str(user.home / "src/other")) == "pass"
    pid, _ = hook.ready()
    assert hook.is_served()
    assert hook(CLAUDE_PROJECT_DIR=str(user.home / "src")) == "pass"
    assert hook() == "ask"
    user.configure('outside_read = "deny"')
    assert hook.is_served(action="deny")
    user.configure('outside_read = "pass"')
    assert (hook(), hook.pids()) == ("pass", [pid])


def test_50_first_calls_at_once_start_one_process(hook):
    with ThreadPoolExecutor(50) as threads:
        for _ in ("cold", "warm"):
            assert list(threads.map(hook, ["ls", ESCAPE] * 25)) == ["pass", "ask"] * 25
            hook.ready()


@pytest.mark.parametrize("victim", ["the process", "its waiting child"])
def test_a_killed_process_leaves_nothing_running_and_is_replaced(hook, victim):
    pid, child = hook.warm()
    os.kill(pid if victim == "the process" else child, signal.SIGKILL)
    eventually(lambda: not members(pid))
    assert not hook.is_served()
    assert hook.ready()[0] != pid
    assert hook.is_served()


def test_a_stopped_process_is_replaced(hook):
    pid, _ = hook.warm()
    os.killpg(pid, signal.SIGSTOP)
    assert not hook.is_served()
    assert hook.ready()[0] != pid
    eventually(lambda: not members(pid))
    assert hook.is_served()


def test_a_child_that_dies_stops_its_call(hook):
    pid, child = hook.warm()
    process = hook.begin()
    process.stdin.write(" " * (1 << 20))  # more than a pipe holds, so the call has been taken
    process.stdin.flush()
    os.kill(child, signal.SIGKILL)
    output, errors = process.communicate(hook.user.payload("ls"))
    assert (process.returncode, output) == (2, "")
    assert errors.startswith("permgate: the call is stopped: the resident process ended without an answer\n")
    assert (hook.is_served(), hook.pids()) == (True, [pid])


def test_a_slow_call_holds_up_no_other(hook):
    hook.warm()
    slow = hook.begin()
    slow.stdin.write(" " * (1 << 20))
    assert hook.is_served()
    assert hook.finish(slow, "ls") == "pass"


@pytest.mark.parametrize("litter", ["socket", "file"])
def test_a_stale_socket_is_replaced(hook, litter, monkeypatch):
    hook.directory.mkdir(0o700, parents=True)
    monkeypatch.chdir(hook.directory)
    name = ipc.installation_name()
    Path(f"{name}.lock").write_text("{damaged")
    if litter == "file":
        Path(f"{name}.sock").touch()
    else:
        with socket.socket(socket.AF_UNIX) as stale:
            stale.bind(f"{name}.sock")
    hook.warm()
    assert hook.is_served()


def test_an_upgraded_or_moved_installation_is_not_served_by_old_code(hook, tmp_path):
    old, new = tmp_path / "with a space/permgate", tmp_path / "moved/permgate"
    shutil.copytree(ipc.PACKAGE, old)
    for library in Path(ipc.PACKAGE).parent.glob("*__mypyc*"):  # of a compiled build
        shutil.copy(library, old.parent)
    hook.command = f"'{sys.executable}' -IS '{old}/bin/permgate' hook claude"
    pid, _ = hook.warm()
    assert hook.is_served()
    with open(old / "hook/answer.py", "a") as file:
        file.write("""\ndef answer(client):\n    print('"upgraded"', flush=True)\n    return 0\n""")
    assert '"upgraded"' in hook.begin().communicate("")[0]
    eventually(lambda: not members(pid))
    old.parent.rename(new.parent)
    (new / "hook/answer.py").write_bytes(Path(ipc.PACKAGE, "hook/answer.py").read_bytes())
    hook.command = hook.command.replace(str(old), str(new))
    assert not hook.is_served()


@pytest.mark.skipif(not works("unshare", "-rm", "true"), reason="needs a mount namespace")
def test_a_caller_that_sees_other_files_is_not_served(hook, user):
    pid, _ = hook.warm()
    script = 'mount -t tmpfs none lib && ln -s ../../other lib/out && exec "$@"'
    assert hook("cat lib/out/notes.txt", prefix=["unshare", "-rm", "sh", "-c", script, "sh"]) == "ask"
    assert (hook("cat lib/out/notes.txt"), hook.pids()) == ("pass", [pid])


@pytest.mark.skipif(not works("unshare", "-rm", "true"), reason="needs a mount namespace")
def test_a_read_only_home_gets_answers_and_no_process(hook, user):
    script = 'mount --bind "$HOME" "$HOME" && mount -o remount,bind,ro "$HOME" && exec "$@"'
    prefix = ["unshare", "-rm", "sh", "-c", script, "sh"]
    user.configure('deny = [".env"]')
    assert [hook(command, prefix=prefix) for command in ("ls", ESCAPE, "cat .env")] == ["pass", "ask", "deny"]
    assert not (user.home / ".cache").exists()


@pytest.mark.skipif(not works("unshare", "-rm", "true"), reason="needs a mount namespace")
def test_a_full_disk_gets_answers_and_no_process_that_cannot_be_seen(hook, user):
    script = f"""
        mkdir ~/.cache && mount -t tmpfs -o size=16k none ~/.cache || exit
        cat /dev/zero 2>/dev/null >~/.cache/filler
        "$@"
        {sys.executable} -m permgate resident status >~/status
        flock --wait 10 ~/.cache/permgate/resident/*.lock true
    """
    assert hook(prefix=["unshare", "-rm", "sh", "-c", script, "sh"]) == "ask"
    assert (user.home / "status").read_text().endswith("/resident is full\n")


def state_of(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
    return state.strip()[:1]


@pytest.mark.parametrize("has_call", [False, True])
@pytest.mark.parametrize("is_stopped", [False, True])
def test_a_stuck_child_ends_with_its_parent(hook, user, has_call, is_stopped):
    _, child = hook.warm()
    if has_call:
        process = hook.begin()
        process.stdin.write(" " * (1 << 20))  # more than a pipe holds, so the call has been taken
        process.stdin.flush()
    os.kill(child, signal.SIGSTOP)
    eventually(lambda: state_of(child) == "T")  # on a busy machine the signal takes a while to arrive
    if is_stopped:
        assert user.command("resident", "stop").returncode == 0
    else:
        shutil.rmtree(hook.directory)
    eventually(lambda: state_of(child) in ("", "Z"))
    if has_call:
        process.communicate("")
        assert process.returncode == 2


def test_stopping_works_where_the_system_refuses_to_signal_an_ended_group(hook, user, monkeypatch):
    def as_on_macos(group, number, kill=os.killpg):
        kill(group, number)
        raise PermissionError

    pid, _ = hook.warm()
    with monkeypatch.context() as patch:
        patch.setattr(os, "killpg", as_on_macos)
        run = user.command("resident", "stop")
    assert (run.returncode, run.stdout) == (0, f"stopped pid {pid}\n")


def test_a_cache_that_cannot_be_made_gets_answers_and_is_named(hook, user):
    user.write(".cache")
    assert [hook("ls"), hook()] == ["pass", "ask"]
    assert f"{user.home}/.cache can't be written" in user.run("resident", "status").stdout


def test_a_directory_that_others_can_enter_is_not_used(hook, user):
    hook.warm()
    hook.directory.chmod(0o755)
    assert not hook.is_served()
    user.run("resident", "stop")
    assert (hook(), hook.pids()) == ("ask", [])
    assert "is open to other users" in user.run("resident", "status").stdout


def test_another_user_is_not_spoken_to(monkeypatch):
    ours, theirs = socket.socketpair()
    with ours, theirs:
        assert resident._user_of(ours) == os.geteuid()
        monkeypatch.setattr(os, "geteuid", lambda: os.getuid() + 1)
        with pytest.raises(PermissionError):
            resident._adopt_caller(ours, None)


@pytest.mark.parametrize("offer", [b"", b"nonsense", marshal.dumps((1, 2))])
def test_a_caller_that_breaks_off_does_no_harm(hook, offer, monkeypatch):
    pid, _ = hook.warm()
    monkeypatch.chdir(hook.directory)
    with socket.socket(socket.AF_UNIX) as caller:
        caller.connect(f"{ipc.installation_name()}.sock")
        caller.sendall(offer)
    assert (hook.is_served(), hook.pids()) == (True, [pid])


def test_a_long_cache_path_works(hook, user, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(user.home / ("long " * 40)))
    hook.warm()
    assert hook.is_served()
    assert ipc.socket_directory() == f"{cache_directory()}/resident"


@pytest.mark.parametrize("cache", ["", "relative"])
def test_the_socket_lies_in_the_protected_cache(user, cache, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", cache)
    directory = ipc.socket_directory()
    assert directory == f"{cache_directory()}/resident"
    user.configure('outside_write = "pass"')
    assert user.actions(f"rm {directory}/a.sock", f"mv {directory} x", "touch ~/.cache/x") == [
        "ask",
        "ask",
        "pass",
    ]


def test_when_it_is_off_nothing_starts(hook, user):
    assert hook(PERMGATE_RESIDENT="0") == "ask"
    assert "PERMGATE_RESIDENT turns it off" in user.run("resident", env={"PERMGATE_RESIDENT": "0"}).stdout
    user.configure("resident = false")
    assert (hook(), hook.directory.exists()) == ("ask", False)
    assert user.run("resident", "status").stdout == "not running; the settings turn it off\n"


def test_turning_it_off_ends_it(hook, user):
    pid, _ = hook.warm()
    assert not hook.is_served(PERMGATE_RESIDENT="0")
    user.configure("resident = false")
    assert not hook.is_served()
    eventually(lambda: not members(pid))
    assert hook.pids() == []


def test_status_and_stop(hook, user):
    assert user.run("resident", "stop").stdout == "stopped nothing\n"
    pid, _ = hook.warm()
    assert user.run("resident", "status").stdout.startswith(f"running as pid {pid} since ")
    assert user.run("resident", "stop").stdout == f"stopped pid {pid}\n"
    assert user.run("resident", "status").stdout.startswith("not running; the next call")
    eventually(lambda: not members(pid))


def test_it_ends_when_its_socket_is_removed(hook):
    pid, _ = hook.warm()
    shutil.rmtree(hook.directory)
    eventually(lambda: not members(pid))


@pytest.mark.programs
def test_it_ends_when_idle(tmp_path):
    code = "import sys, permgate.hook.resident as it; it.run_resident(int(sys.argv[1]), idle_seconds=0)"
    with tempfile.TemporaryFile() as lock:
        argv = [sys.executable, "-c", code, str(lock.fileno())]
        # The output ends only when the waiting child has gone too.
        run = subprocess.run(argv, cwd=tmp_path, pass_fds=[lock.fileno()], capture_output=True, timeout=60)
    assert (run.returncode, run.stderr, list(tmp_path.iterdir())) == (0, b"", [])


def test_the_hook_gives_up_before_the_client_does():
    assert ipc.LIFETIME_SECONDS < TIMEOUT_SECONDS
