"""Programs that some tests drive and that Python cannot install."""

import os
import shutil

import pytest


def require_program(*names):
    """The path of the first one found. Without any, the test is skipped, except in CI, where it fails."""
    search_path = f"{os.environ['PATH']}{os.pathsep}/usr/sbin"
    for name in names:
        if path := shutil.which(name, path=search_path):
            return path
    return (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{names[0]} is not installed")
