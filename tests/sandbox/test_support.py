import platform
import sys

import pytest

from arena.sandbox import Runtime, SandboxLimits, probe
from arena.sandbox.support import diagnose

DENIED = "bwrap: setting up uid map: Permission denied"


async def test_another_system_is_told_before_anything_is_built(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    assert "sandboxes need Linux:" in await probe(Runtime(tmp_path / "cache"), SandboxLimits())
    assert not list(tmp_path.iterdir())


async def test_a_kernel_that_shares_the_process_limit_is_refused(runtime, monkeypatch):
    monkeypatch.setattr(platform, "release", lambda: "5.4.0-42-generic")
    assert "Linux 5.14 or later" in await probe(runtime, SandboxLimits())


@pytest.mark.parametrize(
    ("script", "words"),
    [
        (None, "apt install bubblewrap"),
        ("echo bubblewrap 0.6.1", "bubblewrap 0.6.1 is too old"),
        (f"echo bubblewrap 0.10.0; echo {DENIED} >&2; exit 1", DENIED),
    ],
)
async def test_a_missing_old_or_failing_bubblewrap_is_named(
    runtime, tmp_path, monkeypatch, script, words
):
    monkeypatch.setenv("PATH", str(tmp_path))
    if script:
        (tmp_path / "bwrap").write_text(f"#!/bin/sh\n{script}")
        (tmp_path / "bwrap").chmod(0o755)
    assert words in await probe(runtime, SandboxLimits())


async def test_limits_too_tight_for_any_bot_are_found(runtime):
    assert "ARENA_SANDBOX_*" in await probe(runtime, SandboxLimits(processes=1))


@pytest.mark.parametrize(
    ("file", "content", "fix"),
    [
        ("proc/sys/user/max_user_namespaces", "0\n", "user.max_user_namespaces=15000"),
        ("proc/sys/kernel/unprivileged_userns_clone", "0\n", "unprivileged_userns_clone=1"),
        ("proc/sys/kernel/apparmor_restrict_unprivileged_userns", "1\n", "AppArmor"),
        ("etc/apparmor.d/bwrap-userns-restrict", "", "in place of /etc/apparmor.d/bwrap-userns"),
        (".dockerenv", "", "seccomp=unconfined"),
    ],
)
def test_each_refusal_by_the_kernel_has_its_fix(tmp_path, file, content, fix):
    assert diagnose(DENIED, tmp_path) == DENIED
    (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / file).write_text(content)
    assert fix in diagnose(DENIED, tmp_path)
    assert diagnose("Too many open files", tmp_path) == "Too many open files"


def test_in_a_container_on_ubuntu_the_fix_is_the_hosts(tmp_path):
    (tmp_path / ".dockerenv").touch()
    (kernel := tmp_path / "proc/sys/kernel").mkdir(parents=True)
    (kernel / "apparmor_restrict_unprivileged_userns").write_text("1\n")
    fix = "on the host, run `sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0`"
    assert fix in diagnose(DENIED, tmp_path)


async def test_a_python_with_no_memfd_or_pidfd_has_sandboxes(runtime, monkeypatch):
    """As conda-forge's are."""
    for name in ("os.memfd_create", "os.pidfd_open", "signal.pidfd_send_signal"):
        monkeypatch.delattr(name, raising=False)
    assert await probe(runtime, SandboxLimits()) == ""
