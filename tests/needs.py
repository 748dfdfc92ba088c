"""What a machine may lack. A test that needs it is skipped, except in CI, where it fails."""

import os
import shutil

import pytest


def lacking(reason):
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)


def need(program):
    """Returns its path."""
    return shutil.which(program) or lacking(f"needs {program}, which is not on the PATH")


def need_root(purpose):
    """CI, too, may be run by a plain user."""
    if os.geteuid() != 0:
        pytest.skip(f"needs root, {purpose}")
