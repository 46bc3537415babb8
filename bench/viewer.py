"""Measure the viewer on a release. Linux only, because it reads /proc.

Usage: python3 bench/viewer.py HANDOFF_DATASET_BINARY RELEASE
"""

import html
import re
import statistics
import subprocess
import sys
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def get(url: str) -> str:
    with DIRECT.open(url) as response:
        return str(response.read(), "utf-8")


def cpu_ms(pid: int) -> float:
    threads = Path(f"/proc/{pid}/task").glob("*/schedstat")
    return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e6


def peak_mib(pid: int) -> int:
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) // 1024


def linked(origin: str, path: str) -> list[str]:
    links = re.findall(r'class="open" href="([^"]*)"', get(origin + path))
    return [origin + html.unescape(link) for link in links]


def time_pages(name: str, urls: list[str], pid: int) -> None:
    wall, cpu = [], []
    for url in urls:
        began, used = time.monotonic(), cpu_ms(pid)
        get(url)
        wall.append(1000 * (time.monotonic() - began))
        cpu.append(cpu_ms(pid) - used)
    print(f"{len(urls)} {name}, median and slowest:", end="")
    print(f" wall {statistics.median(wall):.0f} and {max(wall):.0f} ms,", end="")
    print(f" CPU {statistics.median(cpu):.0f} and {max(cpu):.0f} ms")


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    command = [sys.argv[1], "view", sys.argv[2], "--addr", "127.0.0.1:0"]
    began = time.monotonic()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as viewer:
        try:
            assert viewer.stdout is not None
            origin = viewer.stdout.readline().rstrip("/\n")
            if not origin:
                sys.exit("the viewer did not start")
            get(origin)
            wall, cpu = 1000 * (time.monotonic() - began), cpu_ms(viewer.pid)
            print(f"start to the overview: wall {wall:.0f} ms, CPU {cpu:.0f} ms")

            runs = linked(origin, "/runs?sort=-events")
            handoffs = linked(origin, "/handoffs")[:20]
            time_pages("longest runs", runs, viewer.pid)
            time_pages("handoffs", handoffs, viewer.pid)
            with ThreadPoolExecutor(16) as clients:
                list(clients.map(get, runs + handoffs))
            print(f"peak memory, 16 requests at a time: {peak_mib(viewer.pid)} MiB")
        finally:
            viewer.terminate()


if __name__ == "__main__":
    main()
