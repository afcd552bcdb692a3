"""Time exact search beside its peers, and print a Markdown table."""

import argparse
import json
import subprocess
import sys
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.search.cases import CASES, GROUPS, INTELEX, SKLEARN, Case, Files
from benchmarks.search.contenders import MODULES, OURS
from benchmarks.search.kernels import LESSER_CPUS, environment
from knn_core.search.threads import cores

_MEMORY_CASES = "mnist", "mnist-float", "mnist-255", "unit", "3d"


@cache
def measure(name: str, contender: str, quantity: str, files: Files, cpu: str) -> tuple[float, str]:
    """Return a figure and the kernel that ran, from a process where no other library competes."""
    command = [sys.executable, "-m", "benchmarks.search.contenders", name, contender, quantity]
    with TemporaryDirectory() as empty:
        variables = environment(contender, cpu)
        if CASES[name].task == "first":
            variables["NUMBA_CACHE_DIR"] = empty
        output = subprocess.check_output([*command, *files], env=variables)
    figure, kernel = json.loads(output.splitlines()[-1])
    return figure, kernel


def table_row(case: Case, times: dict[str, float]) -> str:
    """Format a case, with how many times as long scikit-learn and the fastest peer took."""
    peers = [seconds for who, seconds in times.items() if who != OURS]
    cells = [duration(times[who]) if who in times else "" for who in (OURS, *MODULES)]
    rivals = times.get(SKLEARN), min(peers, default=None)
    ratios = [f"{seconds / times[OURS]:.1f}×" if seconds else "" for seconds in rivals]
    title = case.title + (
        f" (peers scaled from {case.peer_queries:,})" if case.peer_queries else ""
    )
    return f"| {' | '.join([title, *cells, *ratios])} |"


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 0.1 else f"{seconds:.3g} s"


def print_times(names: list[str], peers: list[str], files: Files, cpu: str) -> None:
    columns = ["Work", OURS, *MODULES, "Against scikit-learn", "Against the fastest"]
    print(f"| {' | '.join(columns)} |\n{'| --- ' * len(columns)}|", flush=True)
    kernels = {}
    for name in names:
        case, times = CASES[name], {}
        if case.needs and not getattr(files, case.needs).exists():
            print(f"Skipping {name}: give --{case.needs}.", file=sys.stderr)
            continue
        for who in OURS, *(peer for peer in case.peers if peer in peers):
            same_work = name if who == OURS else case.peers_as_in or name
            times[who], kernels[who] = measure(same_work, who, "time", files, cpu)
        print(table_row(case, times), flush=True)
    print(f"\nCores: {cores()}.", *(f"{who}: {kernel}." for who, kernel in kernels.items()))


def print_memory(files: Files) -> None:
    print("| Work | Peak memory beyond the input |\n| --- | --- |")
    for name in _MEMORY_CASES:
        print(f"| {CASES[name].title} | {measure(name, OURS, 'memory', files, 'best')[0]:.0f} MB |")


def main() -> None:
    known = [*GROUPS, "memory", *CASES]
    parser = argparse.ArgumentParser(prog="python -m benchmarks.search", description=__doc__)
    parser.add_argument("cases", nargs="*", help=f"all, or some of: {', '.join(known)}")
    parser.add_argument(
        "--cpu",
        choices=["best", *LESSER_CPUS],
        default="best",
        help="on x86, hold every library to these instructions",
    )
    parser.add_argument(
        "--peers", nargs="*", choices=MODULES, default=MODULES, help="default: all installed"
    )
    parser.add_argument(
        "--embeddings",
        type=Path,
        default=Path("embeddings.npy"),
        help="a .npy file of sentence embeddings of length 1, as `knn_core.embed_texts` makes",
    )
    parser.add_argument(
        "--fashion",
        type=Path,
        default=Path("/usr/share/datasets/fashion-mnist"),
        help="the folder of Fashion-MNIST's .gz files (default: that of Debian's package)",
    )
    options = parser.parse_args()
    if unknown := set(options.cases) - set(known):
        parser.error(f"no such case: {', '.join(sorted(unknown))}")
    chosen, files = options.cases or [*GROUPS, "memory"], Files(options.fashion, options.embeddings)
    peers = [peer for peer in options.peers if find_spec(MODULES[peer])]
    if options.cpu != "best":  # No variable here holds it to a lesser CPU.
        peers = [peer for peer in peers if peer != INTELEX]
    names = [name for item in chosen if item != "memory" for name in GROUPS.get(item, [item])]
    if names:
        print_times(names, peers, files, options.cpu)
    if "memory" in chosen:
        print_memory(files)


if __name__ == "__main__":
    main()
