"""A class on one server, over loopback: python -m benchmarks.classroom

Each visitor speaks the viewer's protocol, since thirty browsers would
leave the server no core. Each has its own batch size, so a frame of another's would show in its bound.
In a second class, two more visitors sweep a parameter and one exports movies, while the others press Step.
"""

import argparse
import asyncio
import json
import random
import secrets
import time
from collections.abc import Sequence
from typing import Any
from urllib.request import ProxyHandler, Request, build_opener

import numpy as np
import psutil
from websockets.asyncio.client import ClientConnection, connect

from benchmarks.measure import print_table
from lpdg_viz import Options, example, solve
from lpdg_viz.history.packing import unpack
from lpdg_viz.problems.examples import EXAMPLES
from tests.driving import running

_EXAMPLE = "deconv-text"
_STEPS = 30


class Visitor:
    """A tab on one page, which does its part once everyone has arrived."""

    page, query = "explore", f"example={_EXAMPLE}"

    def __init__(self) -> None:
        self.bounds: dict[int, float] = {}
        self.news: dict[str, Any] = {"state": {}, "frame": {}}
        self._changed = asyncio.Condition()

    async def attend(self, url: str, everyone: asyncio.Barrier) -> None:
        options: dict[str, Any] = {"max_size": None, "proxy": None, "compression": None, "open_timeout": 120}
        async with connect(f"{url.replace('http', 'ws')}/_lpdg/socket/{self.page}", **options) as socket:
            await socket.send(json.dumps({"token": "", "load": secrets.token_hex(), "isReload": False}))
            self.url, self.token = url, str(await socket.recv())
            await socket.send(json.dumps({"do": "arrive", "query": self.query, "isLink": True}))
            listening = asyncio.create_task(self._listen(socket))
            await self._prepare(socket)
            await everyone.wait()
            await self._act(socket)
            await everyone.wait()
            listening.cancel()

    async def _prepare(self, socket: ClientConnection) -> None:
        await self._until("state", "isExact", True)

    async def _act(self, socket: ClientConnection) -> None:
        raise NotImplementedError

    async def _listen(self, socket: ClientConnection) -> None:
        while True:
            await socket.send("ready")
            index, _, blocks = (await socket.recv(decode=False)).partition(b"\n")
            for name, size in json.loads(index).items():
                self.news[name], blocks = unpack(blocks[:size])[0], blocks[size:]
            if frame := self.news["frame"]:
                self.bounds[frame["step"]] = frame["bound"]
            async with self._changed:
                self._changed.notify_all()

    async def _until(self, block: str, name: str, value: object) -> None:
        async with self._changed:
            await self._changed.wait_for(lambda: self.news[block].get(name) == value)


class Student(Visitor):
    """Plays to the end, and pauses every few seconds."""

    def __init__(self, number: int) -> None:
        super().__init__()
        self.batch, self.pauses = Options().batch + number, list[float]()
        self.query += f"&batch={self.batch}"

    async def _act(self, socket: ClientConnection) -> None:
        chance = random.Random(self.batch)
        while not self.news["frame"]["status"]:
            await socket.send('{"do": "play"}')
            await self._until("state", "mode", "play")
            await asyncio.sleep(chance.uniform(2, 8))
            if self.news["state"]["mode"] == "play":
                start = time.perf_counter()
                await socket.send('{"do": "pause"}')
                await self._until("state", "mode", "paused")
                self.pauses.append(time.perf_counter() - start)

    @property
    def saw_only_its_own(self) -> bool:
        """Whether each frame had the bound of the same run made alone."""
        alone = solve(example(_EXAMPLE).mrf, Options(**EXAMPLES[_EXAMPLE].options, batch=self.batch), time_limit=600)
        own = [bound for _, bound, _ in alone.trace]
        return max(self.bounds) < len(own) and all(abs(bound - own[step]) < 1e-8 for step, bound in self.bounds.items())


class Stepper(Visitor):
    """Presses Step about once a second, and times the wait for its frame."""

    def __init__(self, number: int) -> None:
        super().__init__()
        self._chance, self.waits = random.Random(number), list[float]()

    async def _act(self, socket: ClientConnection) -> None:
        for step in range(1, _STEPS + 1):
            await asyncio.sleep(self._chance.uniform(0.5, 1.5))
            start = time.perf_counter()
            await socket.send('{"do": "step", "by": 1}')
            await self._until("frame", "step", step)
            self.waits.append(time.perf_counter() - start)


class Sweeper(Visitor):
    """Starts a parameter sweep that outlasts the class."""

    page = "compare"

    async def _prepare(self, socket: ClientConnection) -> None:
        await socket.send(json.dumps({"do": "source", "text": _EXAMPLE}))
        for name, text in {"experiment": "sweep", "seeds": "50", "study_seconds": "5"}.items():
            await socket.send(json.dumps({"do": "setup", "name": name, "text": text}))
        await self._until("state", "kind", "sweep")

    async def _act(self, socket: ClientConnection) -> None:
        await socket.send('{"do": "start"}')
        await self._until("state", "isRunning", True)


class Exporter(Visitor):
    """Solves, and then downloads one movie after another while anyone still steps."""

    def __init__(self, steppers: list[Stepper]) -> None:
        super().__init__()
        self._steppers, self.movies = steppers, 0

    async def _prepare(self, socket: ClientConnection) -> None:
        await super()._prepare(socket)
        await socket.send('{"do": "end"}')
        await self._until("frame", "status", "optimal")

    async def _act(self, socket: ClientConnection) -> None:
        request = Request(f"{self.url}/_lpdg/download/figure.gif", headers={"lpdg-token": self.token})
        while any(len(stepper.waits) < _STEPS for stepper in self._steppers):
            (await asyncio.to_thread(build_opener(ProxyHandler({})).open, request)).close()
            self.movies += 1


async def _hold_class(url: str, students: Sequence[Visitor], server: psutil.Process) -> tuple[float, int]:
    """The seconds that it took, and the server's peak memory."""
    everyone, start, peak = asyncio.Barrier(len(students)), time.perf_counter(), 0
    lesson = asyncio.gather(*(student.attend(url, everyone) for student in students))
    while not lesson.done():
        peak = max(peak, server.memory_info().rss)
        await asyncio.sleep(0.2)
    await lesson
    return time.perf_counter() - start, peak


def measure_class(count: int, layer: str) -> dict[str, str]:
    students = [Student(number) for number in range(count)]
    with running(extra=["--max-visitors", count + 1], env={"NUMBA_THREADING_LAYER": layer}) as process:
        server = psutil.Process(process.pid)
        alone, before = asyncio.run(_hold_class(process.url, [Student(0)], server))
        seconds, peak = asyncio.run(_hold_class(process.url, students, server))
    pauses = [1000 * pause for student in students for pause in student.pauses]
    return {
        "Threading layer": layer,
        "Certified": f"{sum(student.news['frame']['status'] == 'optimal' for student in students)} of {count}",
        "Saw only their own": f"{sum(student.saw_only_its_own for student in students)} of {count}",
        "Pause: median, 95%": "{:.0f} ms, {:.0f} ms".format(*np.percentile(pauses, [50, 95])),
        "All done in": f"{seconds:.0f} s, {seconds / alone:.1f}× one alone",
        "Memory: one, all": ", ".join(f"{size >> 20:,}" for size in (before, peak)) + " MB",
    }


def measure_busy_class(count: int) -> dict[str, str]:
    steppers = [Stepper(number) for number in range(count)]
    sweepers, exporter = [Sweeper(), Sweeper()], Exporter(steppers)
    with running(extra=["--max-visitors", count + 3]) as process:
        asyncio.run(_hold_class(process.url, [*steppers, *sweepers, exporter], psutil.Process(process.pid)))
    waits = [1000 * wait for stepper in steppers for wait in stepper.waits]
    return {
        "Stepping": str(count),
        "Step: median, 95%, longest": "{:.0f} ms, {:.0f} ms, {:.0f} ms".format(*np.percentile(waits, [50, 95, 100])),
        "Runs swept": " and ".join(str(len(sweeper.news["state"]["runs"])) for sweeper in sweepers),
        "Movies": str(exporter.movies),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--visitors", type=int, default=30)
    parser.add_argument(
        "--layers",
        nargs="*",
        default=["default", "workqueue"],
        help="numba's threading layers; none skips the first class",
    )
    arguments = parser.parse_args()
    if arguments.layers:
        print_table("A class", [measure_class(arguments.visitors, layer) for layer in arguments.layers])
    print_table("Beside two parameter sweeps and an export", [measure_busy_class(arguments.visitors)])


if __name__ == "__main__":
    main()
