"""Check that pip finds wheels for the app and for the core on the common systems.

    python scripts/check_platforms.py

It asks the package index and installs nothing. It needs pip 24 or later.
"""

import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path
from typing import NamedTuple

from packaging.requirements import Requirement

ROOT = Path(__file__).parent.parent
PYTHONS = ("3.11", "3.12", "3.13", "3.14")


class System(NamedTuple):
    """What pip's markers and wheel tags call a kind of computer."""

    sys_platform: str
    platform_machine: str
    tags: tuple[str, ...]


def _linux(machine: str) -> System:
    """Return a Linux with glibc 2.28. pip takes each tag as exact, so list the older ones too."""
    tags = [f"manylinux_2_{minor}_{machine}" for minor in range(17, 29)]
    return System("linux", machine, (*tags, f"manylinux2014_{machine}"))


SYSTEMS = {
    "Linux, x86-64": _linux("x86_64"),
    "Linux, ARM": _linux("aarch64"),
    "macOS 14, Apple silicon": System("darwin", "arm64", ("macosx_14_0_arm64",)),
    "macOS 13, Intel": System("darwin", "x86_64", ("macosx_13_0_x86_64",)),
    "Windows, x64 Python": System("win32", "AMD64", ("win_amd64",)),
    "Windows, ARM Python": System("win32", "ARM64", ("win_arm64",)),
}


def resolves(lines: list[str], system: System, python: str) -> bool:
    """Return whether pip finds a set of wheels that meets the requirements there."""
    # pip judges markers by the machine that it runs on, even with --platform. So judge them here.
    there = {
        "sys_platform": system.sys_platform,
        "platform_machine": system.platform_machine,
        "python_version": python,
    }
    wanted = [
        f"{each.name}{each.specifier}"
        for each in map(Requirement, lines)
        if each.marker is None or each.marker.evaluate(there)
    ]
    with tempfile.TemporaryDirectory() as target:
        command = [sys.executable, "-m", "pip", "install", "--dry-run", "--only-binary=:all:"]
        command += [f"--target={target}", f"--python-version={python}"]
        command += [f"--platform={tag}" for tag in system.tags]
        outcome = subprocess.run([*command, *wanted], capture_output=True, text=True)
    for line in outcome.stderr.splitlines():
        if line.startswith("ERROR: No matching"):
            print(f"{system.tags[-1]}, Python {python}: {line}", file=sys.stderr)
    return outcome.returncode == 0


def main() -> None:
    """Print the Pythons on which each install resolves."""
    lines = (ROOT / "requirements.txt").read_text("utf-8").splitlines()
    app = [line for line in lines if line and not line.startswith("#")]
    project = tomllib.loads((ROOT / "knn_core" / "pyproject.toml").read_text("utf-8"))["project"]
    print("| System | The app, on Python | The core, on Python |\n| --- | --- | --- |")
    for name, system in SYSTEMS.items():
        with_app = [python for python in PYTHONS if resolves(app, system, python)]
        with_core = [
            python
            for python in PYTHONS
            if python in with_app or resolves(project["dependencies"], system, python)
        ]
        print(f"| {name} | {', '.join(with_app) or 'none'} | {', '.join(with_core)} |", flush=True)


if __name__ == "__main__":
    main()
