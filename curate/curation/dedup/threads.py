"""Working through batches on this machine's cores, or on a cluster."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

from curate.cluster import map_batches

Batch = TypeVar("Batch")
Output = TypeVar("Output")

THREADS = 2
"""About half of the work is in numba and numpy, which let other threads run. The rest does not."""


def map_in_threads(
    function: Callable[[Batch], Output], batches: Iterable[Batch], cluster: str | None = None
) -> Iterator[Output]:
    """Yield the results in order. The calling thread reads the batches, so they may come from the store."""
    if cluster:
        yield from map_batches(function, batches, cluster)
        return
    with ThreadPoolExecutor(THREADS) as pool:
        running: deque[Future[Output]] = deque()
        for batch in batches:
            running.append(pool.submit(copy_context().run, function, batch))
            if len(running) > THREADS:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
