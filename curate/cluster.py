"""Running one batch function over many batches, in threads or on a Dask cluster."""

import os
import time
import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context
from functools import partial
from typing import Any, TypeVar

from curate import __version__
from curate.console.terminal import say
from curate.schemas.errors import CurateError, UsageError, require_extra
from curate.text.language_files import carried

BatchT = TypeVar("BatchT")
ResultT = TypeVar("ResultT")

THREADS = 2
"""About half of the work on texts is in numba and numpy, which let other threads run. The rest does not."""
BATCHES_AHEAD_PER_THREAD = 2
CONNECT_SECONDS = 10
LOOK_FOR_WORKERS_EVERY_SECONDS = 1
WAIT_FOR_WORKERS_SECONDS = 600
WAIT_VARIABLE = "CURATE_CLUSTER_WAIT"


def map_batches(
    function: Callable[[BatchT], ResultT], batches: Iterable[BatchT], cluster: str | None = None
) -> Generator[ResultT, None, None]:
    """Yield the function's results in the batches' order, reading only a few batches ahead.

    `cluster` is a Dask scheduler's address. Its workers have no workspace, so a batch carries its data.
    """
    if cluster is None:
        yield from map(function, batches)
        return
    require_extra("cluster", "--cluster")
    function = carried(function)
    with _connected(cluster) as client:
        running: deque[Any] = deque()
        for batch in batches:
            threads = _threads(client, cluster)
            running.append(_submit(client, partial(_run_batch, __version__, function, batch)))
            if len(running) > BATCHES_AHEAD_PER_THREAD * threads:
                yield _result(running.popleft(), cluster)
        while running:
            yield _result(running.popleft(), cluster)


def map_in_threads(
    function: Callable[[BatchT], ResultT],
    batches: Iterable[BatchT],
    cluster: str | None = None,
    threads: int = THREADS,
) -> Iterator[ResultT]:
    """Yield the results in order. The calling thread reads the batches, so they may come from the store."""
    if cluster:
        yield from map_batches(function, batches, cluster)
        return
    with ThreadPoolExecutor(threads) as pool:
        running: deque[Future[ResultT]] = deque()
        for batch in batches:
            running.append(pool.submit(copy_context().run, function, batch))
            if len(running) > threads + 1:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


def _run_batch(release: str, function: Callable[[BatchT], ResultT], batch: BatchT) -> ResultT:
    if release != __version__:
        raise CurateError(
            f"A worker has curate {__version__} and this machine {release}, so their results could differ. "
            "Install the same release on both."
        )
    return function(batch)


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    from distributed import Client, KilledWorker
    from distributed.client import ClosedClientError, FutureCancelledError
    from distributed.comm.core import CommClosedError

    try:
        client = Client(address, set_as_default=False, timeout=CONNECT_SECONDS)
    except ValueError as error:
        raise UsageError(f"{address!r} is not a scheduler's address, such as tcp://HOST:8786.") from error
    except OSError as error:
        raise CurateError(
            f"No Dask scheduler answered at {address}. Check the address, or start one with `dask scheduler`."
        ) from error
    try:
        with client:
            yield client
    except KilledWorker as error:
        raise CurateError(
            "Several workers in turn died on the same batch, which usually means too little memory. "
            "Give each worker more, then run the command again."
        ) from error
    except (FutureCancelledError, ClosedClientError, CommClosedError) as error:
        raise _lost(address) from error
    except ModuleNotFoundError as error:
        raise CurateError(
            f"{error}. The scheduler and every worker need curate, with the same extras as this machine."
        ) from error


def _lost(address: str) -> CurateError:
    return CurateError(
        f"The scheduler at {address} went away. Start it and run the command again: finished work is kept."
    )


def _submit(client: Any, work: Callable[[], object]) -> Any:
    with warnings.catch_warnings():
        # Scattered data would be lost with its worker. In the task, the scheduler can send it again.
        warnings.filterwarnings("ignore", "Sending large graph")
        return client.submit(work, pure=False)


def _result(future: Any, address: str) -> Any:
    while not future.done():
        try:
            future.exception(LOOK_FOR_WORKERS_EVERY_SECONDS)
        except TimeoutError:
            _threads(future.client, address)
    return future.result()


def _threads(client: Any, address: str) -> int:
    """How many threads the workers have. With no worker, say so and wait: a queue may yet start some."""
    patience = float(os.environ.get(WAIT_VARIABLE) or WAIT_FOR_WORKERS_SECONDS)
    deadline = None
    while True:
        try:
            if threads := sum(client.nthreads().values()):
                return int(threads)
        except (OSError, AttributeError) as error:
            # A client that is trying to connect again has None for its scheduler.
            raise _lost(address) from error
        if deadline is None:
            deadline = time.monotonic() + patience
            say(f"The scheduler at {address} has no workers. Waiting up to {patience:g} s for one.")
        if time.monotonic() >= deadline:
            raise CurateError(
                f"No worker came. Start one with `dask worker {address}`, or wait longer by setting "
                f"{WAIT_VARIABLE} in seconds. Then run the command again."
            )
        time.sleep(LOOK_FOR_WORKERS_EVERY_SECONDS)
