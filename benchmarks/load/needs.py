"""A server that logs, for each job, the memory that it claimed and the memory that it took.

Run it in place of `streamlit`, with one job at a time: `python -m benchmarks.load needs` does.
"""

import runpy
import sys
from pathlib import Path
from unittest.mock import patch

from benchmarks.harness import ROOT
from knn_explorer.server import jobs, memory

_outcome = jobs.Job._outcome


def _logged_outcome(job: jobs.Job) -> object:
    memory.give_back()
    before, set_aside = memory.resident(), memory.not_yet_loaded()
    Path("/proc/self/clear_refs").write_text("5")  # Starts the record of the peak anew.
    outcome = _outcome(job)
    peak = 1024 * int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])
    taken = peak - before - (set_aside - memory.not_yet_loaded())
    line = f"| {job.claim.kind} | {job.claim.size / memory.MB:.0f} | {taken / memory.MB:.0f} |"
    print(line, "More than claimed |" if taken > job.claim.size else "|", file=sys.stderr)
    return outcome


if __name__ == "__main__":
    with patch.object(jobs.Job, "_outcome", _logged_outcome):
        runpy.run_path(str(ROOT / "benchmarks" / "cloud.py"), run_name="__main__")
