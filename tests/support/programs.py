"""What some tests need and Python cannot install: programs, and the search model."""

import os
import shutil

import pytest


def skip_outside_ci(reason):
    """In CI the test fails instead, so that nothing goes untested unseen."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def require_program(*names):
    """The path of the first one found."""
    search_path = f"{os.environ['PATH']}{os.pathsep}/usr/sbin"
    for name in names:
        if path := shutil.which(name, path=search_path):
            return path
    return skip_outside_ci(f"{names[0]} is not installed")
