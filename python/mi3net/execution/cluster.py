"""Blocks on a Dask distributed cluster. Others may share it, so none of its settings is changed."""

import pickle
import sys
import time
import uuid
from collections.abc import Callable
from typing import Any

from ..messages import InputError, require, tell
from .stage import Arrays
from .threads import QUEUE_DEPTH, compute

# An adaptive cluster grows only while tasks wait, so this many are sent beyond what its workers can take.
_BACKLOG = 64
# Workers come and go, so they are counted again after this long.
_RECOUNT_SECONDS = 2.0


class _Parcel:
    """Keeps Dask from looking inside a list or tuple, or from copying it for each task."""

    def __init__(self, content: Any) -> None:
        self.content = content

    def __reduce__(self) -> tuple[object, ...]:
        """Dask would leave arrays at odd addresses in its message, where NumPy rounds differently."""
        return _unpacked, (pickle.dumps(self.content, protocol=5),)

    def __sizeof__(self) -> int:
        """Dask plans transfers and spills by this. Arrays are measured out of band, so without a copy."""
        arrays: list[pickle.PickleBuffer] = []
        rest = pickle.dumps(self.content, protocol=5, buffer_callback=arrays.append)
        return len(rest) + sum(memoryview(array).nbytes for array in arrays)


def _unpacked(content: bytes) -> _Parcel:
    return _Parcel(pickle.loads(content))


def _hold(parcel: _Parcel) -> _Parcel:
    return parcel


def _run(function: Callable[..., Arrays], *parcels: _Parcel) -> Arrays:
    return compute(function, *(parcel.content for parcel in parcels))


class Cluster:
    """The same interface as ``Threads``. A client made from an address is closed with the job."""

    def __init__(self, client: Any) -> None:
        distributed = require("distributed", "dask")
        self._owned = isinstance(client, str)
        if self._owned:
            try:
                client = distributed.Client(client, timeout=10, set_as_default=False)
            except (OSError, ValueError) as error:
                raise InputError(f"No Dask scheduler answers at {client!r}: {error}") from error
        if not isinstance(client, distributed.Client):
            raise InputError(f"client must be a Dask client or a scheduler's address, not {client!r}.")
        self._client = client
        self._sent: dict[int, tuple[Any, Any]] = {}
        self._count_threads()
        self.cores = max(1, self._threads)
        if not self._threads:
            tell("The Dask cluster has no worker yet. The estimate is for one core, and the job waits.")

    def _count_threads(self) -> None:
        self._threads, self._counted = sum(self._client.nthreads().values()), time.monotonic()

    @property
    def capacity(self) -> int:
        if time.monotonic() - self._counted > _RECOUNT_SECONDS:
            self._count_threads()
        return QUEUE_DEPTH * self._threads + _BACKLOG

    def begin_stage(self) -> None:
        """Free the workers' copies of data that only this object still refers to."""
        self._sent = {key: entry for key, entry in self._sent.items() if sys.getrefcount(entry[0]) > 2}

    def _remote(self, item: Any) -> Any:
        """The workers' copy. As a task's result it outlives any worker, which scattered data do not."""
        import dask

        if id(item) not in self._sent:
            with dask.config.set({"distributed.admin.large-graph-warning-threshold": sys.maxsize}):
                future = self._client.submit(_hold, _Parcel(item), key=f"data-{uuid.uuid4().hex}")
            self._sent[id(item)] = (item, future)
        return self._sent[id(item)][1]

    def submit(self, function: Callable[..., Arrays], *arguments: Any) -> Any:
        *shared, block = arguments
        key = f"{function.__name__.strip('_')}-{uuid.uuid4().hex}"
        return self._client.submit(_run, function, *map(self._remote, shared), _Parcel(block), key=key)

    def close(self) -> None:
        self._sent.clear()
        if self._owned:
            self._client.close()
