"""Describes the hardware and software that the figures belong to."""

import os
import platform
import re
import subprocess
from pathlib import Path

from bench.workbench import Workbench


def describe_machine(bench: Workbench) -> dict[str, str]:
    processor = dict(re.findall(r"^\s*([^:\n]+):\s+(.*)$", _output("lscpu"), re.MULTILINE))
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    flags = processor.get("Flags", "").split()
    vectors = [name for flag, name in [("avx2", "AVX2"), ("avx512f", "AVX-512")] if flag in flags]
    caches = [f"{key} {value}" for key, value in processor.items() if re.match(r"L[23]\b", key)]
    family = [f"{key} {processor[key]}" for key in ("CPU family", "Model") if key in processor]
    peers = [_package_version(package) for package in ("libbullet-dev", "liggghts", "lammps")]
    chrono = (bench.peers / "chrono_version.txt").read_text()
    return {
        "Processor": ", ".join([processor.get("Model name", platform.machine()), *family, *vectors]),
        "Cores": str(len(os.sched_getaffinity(0))),
        "Caches": ", ".join(caches),
        "Memory": f"{memory / 2**30:.0f} GiB",
        "System": platform.freedesktop_os_release()["PRETTY_NAME"],
        "scree": _output(bench.scree, "--version"),
        "Peers": ", ".join(filter(None, [chrono, *peers])),
        "Load before the run": f"{os.getloadavg()[0]:.2f}",
    }


def _package_version(package: str) -> str:
    return _output("dpkg-query", "--show", "--showformat=${Package} ${Version}", package)


def _output(*command: str | Path) -> str:
    """What a command prints, or nothing where it does not exist."""
    try:
        done = subprocess.run(command, capture_output=True, text=True, env={**os.environ, "LC_ALL": "C"})
    except FileNotFoundError:
        return ""
    return done.stdout.strip()
