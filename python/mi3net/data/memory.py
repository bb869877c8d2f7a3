"""Memory is checked before it is taken, against what this process may have and not only the machine."""

import math
import os

import proclimits
import psutil

from ..messages import InputError

# Address space that must stay free under ulimit. OpenBLAS tries for ever if it cannot map its buffers, and
# threads and the compiler need some too.
_SPARE_ADDRESSES = 130_000_000


def free_memory() -> int:
    """The bytes left under the tightest limit of the machine, a container, a scheduler and ``ulimit``."""
    process = psutil.Process()
    used = process.memory_info()
    room = [psutil.virtual_memory().available]
    # A cgroup's own count of used memory includes cached files, which give way as soon as it is needed.
    if budget := proclimits.get_memory_budget():
        room.append(budget.limit - used.rss)
    # Without cgroups, Slurm watches a job's size and kills it. A request of 0 means the whole node.
    if (megabytes := os.environ.get("SLURM_MEM_PER_NODE", "")).isdecimal() and int(megabytes):
        room.append(int(megabytes) * 2**20 - used.rss)
    if hasattr(process, "rlimit"):  # ulimit -v and ulimit -d
        for resource, size in ((psutil.RLIMIT_AS, used.vms), (psutil.RLIMIT_DATA, used.data)):
            if (limit := process.rlimit(resource)[0]) != psutil.RLIM_INFINITY:
                room.append(limit - size - _SPARE_ADDRESSES)
    return max(0, min(room))


def check_memory(memory_bytes: float, work: str, remedy: str) -> None:
    free = free_memory()
    if memory_bytes > free:
        raise InputError(
            f"{work} would need {math.ceil(memory_bytes / 1e6):,} MB more memory, and this process may take "
            f"only {free // 10**6:,} MB more. {remedy if free else 'Raise its limit.'}"
        )
