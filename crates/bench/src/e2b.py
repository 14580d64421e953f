"""Times E2B's Python SDK against Sablon. It prints each row's samples, in seconds, as JSON."""

import json
import os
import sys
import time
from collections.abc import Callable, Iterator

from e2b import Sandbox

ROUNDS = int(sys.argv[1])
MIB = os.urandom(1 << 20)


def timed(work: Callable[[], object], rest: float) -> float:
    time.sleep(rest)
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def echo(sandbox: Sandbox) -> None:
    assert sandbox.commands.run("echo hello").stdout == "hello\n"


def start() -> float:
    made: list[Sandbox] = []

    def create() -> None:
        made.append(Sandbox.create())
        echo(made[0])

    seconds = timed(create, rest=0.4)
    made[0].kill()
    return seconds


def wake(sandbox: Sandbox) -> float:
    sandbox.pause()
    return timed(lambda: echo(sandbox.connect()), rest=0.1)


def small_file(sandbox: Sandbox) -> None:
    sandbox.files.write("small", MIB[:1024])
    assert sandbox.files.read("small", format="bytes") == MIB[:1024]


def large_file(sandbox: Sandbox) -> None:
    chunks: Iterator[bytes] = (MIB for _ in range(1024))
    sandbox.files.write("large", chunks)
    assert sum(map(len, sandbox.files.read("large", format="stream"))) == 1 << 30


def samples(count: int, sample: Callable[[], float]) -> list[float]:
    """The first warms up, and does not count."""
    return [sample() for _ in range(count + 1)][1:]


with Sandbox.create(timeout=3600, lifecycle={"on_timeout": "pause", "auto_resume": True}) as box:
    rows = [
        ("New sandbox to first output", ROUNDS, start),
        ("Command round trip", 10 * ROUNDS, lambda: timed(lambda: echo(box), rest=0.05)),
        ("Paused to first output", 2 * ROUNDS, lambda: wake(box)),
        ("Write, then read, 1 KiB", 10 * ROUNDS, lambda: timed(lambda: small_file(box), rest=0.05)),
        ("Write, then read, 1 GiB", ROUNDS // 8 + 1, lambda: timed(lambda: large_file(box), 1)),
    ]
    print(json.dumps([(name, samples(count, sample)) for name, count, sample in rows]))
