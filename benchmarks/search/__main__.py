"""Time exact search beside its peers, and print a Markdown table."""

import argparse
import os
import subprocess
import sys
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.search.cases import CASES, Case
from benchmarks.search.contenders import MODULES, OURS
from knn_core.search.threads import cores

HEADER = f"| Work | {OURS} | {' | '.join(MODULES)} | Ratio | Target |\n" + "| --- " * 7 + "|"
MEMORY_LIMIT = 150  # Megabytes on MNIST, and in proportion on more rows.


@cache
def measure(name: str, folder: Path, contender: str, *extra: str) -> float:
    """Run one measurement in a fresh process, where no other library's threads compete."""
    command = [sys.executable, "-m", "benchmarks.search.contenders", name, str(folder), contender]
    with TemporaryDirectory() as empty:
        env = {**os.environ, **(_best_blas() if contender == "FAISS" else {})}
        if CASES[name].task == "first":
            env["NUMBA_CACHE_DIR"] = empty
        return float(subprocess.check_output([*command, *extra], env=env).split()[-1])


def _best_blas() -> dict[str, str]:
    """Name the CPU to FAISS's own OpenBLAS, which is far slower on one that it does not know."""
    info = Path("/proc/cpuinfo")
    flags = info.read_text().split() if info.exists() else []
    kinds = [kind for flag, kind in (("avx512f", "SkylakeX"), ("avx2", "Haswell")) if flag in flags]
    return {"OPENBLAS_CORETYPE": kinds[0]} if kinds else {}


def peers_of(case: Case) -> list[str]:
    """List the peers that the case's targets name."""
    named = dict(case.targets)
    return [peer for peer in MODULES if peer in named or "fastest" in named]


def table_row(case: Case, times: dict[str, float]) -> str:
    """Format a case. A target is not judged unless every peer that it names was timed."""
    peers = peers_of(case)
    known = dict(times)
    if all(peer in times for peer in peers):
        known["fastest"] = min(times[peer] for peer in peers)
    ratios, verdicts = [], []
    for peer, target in case.targets:
        if peer in known:
            ratio = known[peer] / times[OURS]
            ratios.append(f"{ratio:.1f}× {peer}")
            verdicts.append(f"{target:g}× {'met' if ratio >= target else '**missed**'}")
        else:
            verdicts.append(f"{target:g}× {peer} not measured")
    cells = [_duration(times[who]) if who in times else "" for who in (OURS, *MODULES)]
    title = case.title + (f" (peer scaled from {case.peer_queries:,})" if case.peer_queries else "")
    return f"| {' | '.join([title, *cells, ', '.join(ratios), ', '.join(verdicts)])} |"


def _duration(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 0.1 else f"{seconds:.3g} s"


def main() -> None:
    names = [*CASES, "memory"]
    parser = argparse.ArgumentParser(prog="python -m benchmarks.search", description=__doc__)
    parser.add_argument("cases", nargs="*", help=f"all, or some of: {', '.join(names)}")
    parser.add_argument(
        "--fashion",
        type=Path,
        default=Path("/usr/share/datasets/fashion-mnist"),
        help="the folder of Fashion-MNIST's .gz files (default: that of Debian's package)",
    )
    parser.add_argument("--no-peers", action="store_true", help=f"time only {OURS}")
    options = parser.parse_args()
    if unknown := set(options.cases) - set(names):
        parser.error(f"no such case: {', '.join(sorted(unknown))}")
    chosen = options.cases or names

    print(f"Cores: {cores()}\n\n{HEADER}", flush=True)
    for name in (name for name in chosen if name in CASES):
        case = CASES[name]
        if name.startswith("fashion") and not options.fashion.is_dir():
            print(f"Skipping {name}: there is no folder {options.fashion}.", file=sys.stderr)
            continue
        peers = [] if options.no_peers else [p for p in peers_of(case) if find_spec(MODULES[p])]
        times = {OURS: measure(name, options.fashion, OURS)}
        times |= {peer: measure(case.peers_as_in or name, options.fashion, peer) for peer in peers}
        print(table_row(case, times), flush=True)
    if "memory" in chosen:
        print("\n| Working memory | Peak | Target |\n| --- | --- | --- |")
        for name, factor in ("mnist", 1), ("mnist-float", 1), ("mnist-255", 1), ("mnist", 10):
            peak, limit = measure(name, options.fashion, OURS, str(factor)), factor * MEMORY_LIMIT
            title = f"{CASES[name].title}, {60_000 * factor:,} rows"
            verdict = "met" if peak < limit else "**missed**"
            print(f"| {title} | {peak:.0f} MB | {limit} MB {verdict} |")


if __name__ == "__main__":
    main()
