"""Paths of third-party files outside the repository. Tests that need them skip if absent."""

import os
from pathlib import Path

import pytest

_SHARED_DIRECTORY = Path(__file__).resolve().parents[2] / "shared"

FILES_DIRECTORY = Path(os.environ.get("BATCHALL_FILES") or _SHARED_DIRECTORY / "files")


def get_standard_directory():
    """Return the directory of published designs and their values. Skip the test if absent."""
    directory = (
        Path(os.environ.get("BATCHALL_REFERENCE") or _SHARED_DIRECTORY / "reference") / "standard"
    )
    if not directory.is_dir():
        pytest.skip("No standard/ folder of published designs: set BATCHALL_REFERENCE.")
    return directory
