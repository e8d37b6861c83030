"""`python -m benchmarks [SECTION ...] [--quick]`."""

import argparse
import importlib
import os
import platform
import time
from pathlib import Path

import psutil

from benchmarks.lab import open_lab

SECTIONS = (
    "agents",
    "mcp",
    "commands",
    "search",
    "page",
    "exports",
    "features",
    "changes",
    "limits",
    "notes",
    "streams",
    "memory",
)
# It needs a real model, so it runs only when named.
ALL_SECTIONS = (*SECTIONS, "model")


def main():
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks", description="Measure Prosa beside its peers."
    )
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"any of: {', '.join(ALL_SECTIONS)}")
    parser.add_argument("--quick", action="store_true", help="small and few: shows only that a section runs")
    parser.add_argument(
        "--pack", type=Path, default=Path("benchmarks/packs/portuguese"), help="questions for `model`"
    )
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - set(ALL_SECTIONS):
        parser.error(f"no such section: {', '.join(unknown)}")

    print(
        f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GiB, Python {platform.python_version()}, "
        f"load {os.getloadavg()[0]:.1f}" + (". A quick run: do not quote its figures." * arguments.quick)
    )
    with open_lab(arguments.quick, arguments.pack) as lab:
        for name in arguments.sections or SECTIONS:
            started = time.monotonic()
            print(f"\n## {name}", flush=True)
            importlib.import_module(f"benchmarks.sections.{name}").run(lab)
            print(f"\n({time.monotonic() - started:.0f} s)", flush=True)


main()
