"""Where calls run."""

from typing import NamedTuple

from . import _native


class Settings(NamedTuple):
    """The back end, the GPU and the number of CPU threads for calls on host memory."""

    backend: str
    device: int
    threads: int
    device_memory_limit: int
    """The most bytes that calls take on a GPU beyond their arguments, or 0 for no limit."""


class Report(NamedTuple):
    """How a call ran."""

    backend: str
    """`cpu` or `cuda`."""
    method: str | None
    """The method that found its distances."""
    fallback_reason: str | None
    """Why the CPU ran, if `auto` had chosen the GPU."""


_host: _native.Site | None = None
_gpus: dict[int, _native.Site] = {}


def host_site() -> _native.Site:
    global _host
    if _host is None:
        _host = _native.Site(None, None, 0, 0)
    return _host


def gpu_site(ordinal: int) -> _native.Site:
    if ordinal not in _gpus:
        _, device, threads, limit = host_site().settings()
        is_same = ordinal == device
        _gpus[ordinal] = host_site() if is_same else _native.Site("auto", ordinal, threads, limit)
    return _gpus[ordinal]


def configure(
    *,
    backend: str | None = None,
    device: int | None = None,
    threads: int | None = None,
    device_memory_limit: int | None = None,
) -> Settings:
    """Changes the given settings for the whole process, and returns those now in force.

    `backend` is `auto`, `cpu` or `cuda`. A matrix in host memory that needs more bytes on the GPU
    than `device_memory_limit` is streamed through it in blocks. At first the settings come from the
    variables `FERROKERN_BACKEND`, `FERROKERN_DEVICE`, `FERROKERN_THREADS` and
    `FERROKERN_DEVICE_MEMORY`, and 0 returns to the last two.

    >>> before = configure()
    >>> configure(backend="cpu", threads=1).threads
    1
    >>> configure(**before._asdict()) == before
    True
    """
    global _host
    given = (backend, device, threads, device_memory_limit)
    if any(setting is not None for setting in given):
        old = _host.settings() if _host else (None, None, 0, 0)
        _host = _native.Site(
            old[0] if backend is None else backend,
            old[1] if device is None else device,
            old[2] if threads is None else threads,
            old[3] if device_memory_limit is None else device_memory_limit,
        )
        _gpus.clear()
    return Settings(*host_site().settings())


def last_report() -> Report | None:
    """How this thread's last call ran, or `None` after a dense operation on CUDA arrays.

    >>> import ferrokern
    >>> _ = ferrokern.Network.from_arcs([0], [1]).distances(method="dijkstra")
    >>> last_report()
    Report(backend='cpu', method='dijkstra', fallback_reason=None)
    """
    report = _native.last_report()
    return None if report is None else Report(*report)
