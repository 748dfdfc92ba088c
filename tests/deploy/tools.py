"""The programs that check deploy/, and a copy of it that has been set up."""

import json
import os
import shutil
import subprocess
from pathlib import Path

from tests.needs import need

ROOT = Path(__file__).parents[2]
DEPLOY = ROOT / "deploy"


def run(*command, check=True, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert not (check and done.returncode), done.stdout + done.stderr
    return done


def copy_of_deploy(parent):
    """As it is in a new checkout."""
    own = (name.strip("/") for name in (DEPLOY / ".gitignore").read_text().split())
    return shutil.copytree(DEPLOY, parent / "deploy", ignore=shutil.ignore_patterns(*own))


def set_up(parent, *host):
    need("openssl")
    folder = copy_of_deploy(parent)
    run(folder / "setup", *host)
    return folder


def compose(folder, *arguments, check=True):
    program = ["docker", "compose"] if _has_only_the_plugin() else [need("docker-compose")]
    bare = {name: os.environ[name] for name in ("PATH", "HOME") if name in os.environ}
    return run(*program, *arguments, cwd=folder, env=bare, check=check)


def _has_only_the_plugin():
    if shutil.which("docker-compose") or not shutil.which("docker"):
        return False
    return not run("docker", "compose", "version", check=False).returncode


def services_of(folder):
    """As Compose itself reads them."""
    config = compose(folder, "--profile", "*", "config", "--format", "json")
    assert not config.stderr
    return json.loads(config.stdout)["services"]
