"""`python -m bench.chaos`."""

import asyncio
import sys
from collections import Counter

import click

from bench.chaos.cluster import Cluster
from bench.chaos.run import run


@click.command()
@click.option("--seed", default=1, show_default=True)
@click.option("--faults", default=50, show_default=True, type=click.IntRange(min=1))
def main(seed: int, faults: int) -> None:
    """Strike a temporary cluster with faults, and fail if it breaks a promise."""
    sys.exit(asyncio.run(_report(seed, faults)))


async def _report(seed: int, faults: int) -> int:
    print(f"Running {faults} faults with seed {seed} ...", flush=True)
    async with Cluster.running() as cluster:
        traffic = await run(cluster, seed, faults)
        if traffic.problems:
            for name in cluster.children:
                print(f"The log of {name}:\n{cluster.log(name)}", file=sys.stderr)
    for what, number in sorted(traffic.counts.items()):
        print(f"{number:7}  {what}")
    for problem, times in Counter(traffic.problems).items():
        print(f"FAILED: {problem}" + (f" ({times} times)" if times > 1 else ""))
    if not traffic.problems:
        print("Every check passed.")
    return 1 if traffic.problems else 0


if __name__ == "__main__":
    main()
