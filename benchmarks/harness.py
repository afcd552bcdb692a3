"""Starts the app on loopback, and a browser to use it. Benchmarks and browser tests share this."""

import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import psutil
from playwright.sync_api import Browser, sync_playwright

ROOT = Path(__file__).parent.parent
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
STREAMLIT = (sys.executable, "-m", "streamlit", "run")
AS_ON_CLOUD = (sys.executable, "-P", str(ROOT / "benchmarks" / "cloud.py"), "run")


@dataclass
class Peak:
    """The most memory that was seen."""

    megabytes: float = 0.0


class Server(NamedTuple):
    """A running app."""

    url: str
    pid: int

    def megabytes(self) -> float:
        """Return the resident memory of the server and its workers, shared libraries included."""
        server, total = psutil.Process(self.pid), 0
        for process in server, *server.children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                total += process.memory_info().rss
        return total / 1e6

    @contextmanager
    def watching_memory(self) -> Iterator[Peak]:
        """Find the peak during a block: Linux records the server's, and workers are sampled."""
        peak, done, folder = Peak(), threading.Event(), Path(f"/proc/{self.pid}")

        def sample() -> None:
            while not done.wait(0.1):
                peak.megabytes = max(peak.megabytes, self.megabytes())

        (folder / "clear_refs").write_text("5")  # Starts the record anew.
        with ThreadPoolExecutor(1) as sampler:
            sampler.submit(sample)
            try:
                yield peak
            finally:
                done.set()
        kilobytes = int((folder / "status").read_text().split("VmHWM:")[1].split()[0])
        peak.megabytes = max(peak.megabytes, kilobytes * 1024 / 1e6)

    def cpu_seconds(self) -> float:
        """Return the processor time used so far."""
        times = psutil.Process(self.pid).cpu_times()
        return times.user + times.system


def free_port() -> int:
    """Return a loopback port that nothing listens on."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


@contextmanager
def running(
    command: Sequence[str], port: int, cwd: Path = ROOT, env: Mapping[str, str] | None = None
) -> Iterator[Server]:
    """Run a command that listens on a loopback port, and stop it afterwards."""
    environment = {**os.environ, **(env or {})}
    with subprocess.Popen(command, cwd=cwd, env=environment, stdout=subprocess.DEVNULL) as process:
        try:
            deadline = time.monotonic() + 60
            while not _listening(port):
                if process.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"{' '.join(command)} did not start.")
                time.sleep(0.05)
            yield Server(f"http://127.0.0.1:{port}", process.pid)
        finally:
            process.kill()


@contextmanager
def serve(
    *options: str,
    command: Sequence[str] = (*AS_ON_CLOUD, "app.py"),
    port: int | None = None,
    cwd: Path = ROOT,
    env: Mapping[str, str] | None = None,
) -> Iterator[Server]:
    """Run a fresh Streamlit server, set up as Community Cloud would, with extra `options`."""
    port = port or free_port()
    local = ["--server.address=127.0.0.1", f"--server.port={port}", "--server.headless=true"]
    local.append("--logger.enableRich=false")  # Rich would print errors to the muted stdout.
    with running([*command, *local, *options], port, cwd, env) as server:
        yield server


@contextmanager
def serve_replicas() -> Iterator[str]:
    """Run two servers behind nginx, set up as docs/hosting.md says, and give the app's address."""
    guide = (ROOT / "docs" / "hosting.md").read_text("utf-8")
    port = free_port()
    site = re.findall(r"```nginx\n(.*?)```", guide, re.DOTALL)[0]
    site = site.replace("listen 80;", f"listen 127.0.0.1:{port};")
    with ExitStack() as stack:
        for documented in "8501", "8502":
            replica = stack.enter_context(serve("--server.baseUrlPath=knn"))
            site = site.replace(f"127.0.0.1:{documented}", replica.url.removeprefix("http://"))
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        temp_paths = "".join(f"{kind}_temp_path {folder};" for kind in kinds)
        config = folder / "nginx.conf"
        config.write_text(
            f"daemon off; master_process off; pid {folder}/pid; events {{}}"
            f"http {{ access_log off; {temp_paths} {site} }}"
        )
        proxy = stack.enter_context(running(["nginx", "-e", "stderr", "-c", str(config)], port))
        yield f"{proxy.url}/knn"


def serve_plain() -> AbstractContextManager[Server]:
    """Run the baseline app, away from this project's Streamlit settings."""
    folder = ROOT / "benchmarks" / "plain"
    command, env = (*STREAMLIT, "app.py"), {"PYTHONPATH": str(ROOT)}
    return serve("--browser.gatherUsageStats=false", command=command, cwd=folder, env=env)


@contextmanager
def chromium() -> Iterator[Browser]:
    """Start the Chromium that is on the PATH."""
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


def _listening(port: int) -> bool:
    with suppress(OSError), socket.create_connection(("127.0.0.1", port), timeout=1):
        return True
    return False
