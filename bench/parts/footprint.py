"""What a server takes: memory, disk, and the processor while it is idle."""

import time
from collections.abc import Iterator
from importlib.metadata import distribution
from pathlib import Path

import psutil
from packaging.requirements import Requirement

import athena_server
from bench.results import Row
from bench.run import Run

IDLE_SECONDS = 10
CACHED = ("services*", "hub--*", "en_core_web*")


def measure(run: Run) -> Iterator[Row]:
    for query in run.probe.queries:
        run.probe.client.search(query)
    python = run.server.processes()
    resident = sum(process.memory_info().rss for process in python) / 1e6
    yield Row("API and worker, resident", resident, " MB", at_most=700)

    def used(processes: list[psutil.Process]) -> float:
        return sum(sum(process.cpu_times()[:2]) for process in processes if process.is_running())

    every = [python[0], *python[0].children(recursive=True)]
    before = used(python), used(every)
    time.sleep(IDLE_SECONDS)
    own, whole = (
        100 * (used(p) - b) / IDLE_SECONDS for p, b in zip((python, every), before, strict=True)
    )
    beside = {"with Postgres and Valkey": whole}
    yield Row("API and worker, idle, of a core", own, "%", at_most=5, beside=beside)

    packages = _megabytes(
        {*_files("athena-memory", "", set()), *_under(Path(athena_server.__file__).parent)}
    )
    cached = _megabytes(
        {f for name in CACHED for entry in run.cache.glob(name) for f in _under(entry)}
    )
    beside = {"Python packages": packages, "services and models": cached}
    yield Row("Installed size", packages + cached, " MB", at_most=700, beside=beside)


def _files(name: str, extra: str, seen: set[tuple[str, str]]) -> Iterator[Path]:
    """Those of a distribution, and of all that it needs at run time."""
    if (name, extra) in seen:
        return
    seen.add((name, extra))
    found = distribution(name)
    yield from (Path(str(file.locate())).resolve() for file in found.files or ())
    for needed in map(Requirement, found.requires or ()):
        if needed.marker is None or needed.marker.evaluate({"extra": extra}):
            for its_extra in ("", *needed.extras):
                yield from _files(needed.name, its_extra, seen)


def _under(folder: Path) -> Iterator[Path]:
    return (path for path in folder.rglob("*") if path.is_file() and not path.is_symlink())


def _megabytes(files: set[Path]) -> float:
    """Without bytecode, which Python makes as it goes."""
    stats = [file.stat() for file in files if file.suffix != ".pyc" and file.exists()]
    return sum({stat.st_ino: stat.st_size for stat in stats}.values()) / 1e6
