"""Where work runs, and the record of where it ran."""

import operator
import os
import threading
import weakref
from typing import NamedTuple, Self

from yoke import _native
from yoke._errors import InputError


class Device(NamedTuple):
    """A CPU or a GPU of this machine."""

    id: str
    """As `device=` takes it."""
    name: str
    architecture: str
    units: int
    """Threads, or multiprocessors."""
    memory_bytes: int
    problem: str
    """Why it cannot be used; empty if it can."""


class DeviceChoice(NamedTuple):
    """Where a call ran, and why there."""

    id: str
    name: str
    reason: str


class Step(NamedTuple):
    """All the calls of one kind on one device."""

    name: str
    device: str
    calls: int
    seconds: float
    flops: float
    bytes: float


class Context:
    """The settings for the calls inside a `with` block, and the record of their steps.

    `device` is "auto", "cpu", "cuda[:N]" or "opencl[:N]"; by default it is YOKE_DEVICE, or else
    "auto". A device that is named is used, or the call fails. `threads` is by default
    OMP_NUM_THREADS, or else all cores. `memory_limit` is the most bytes that a call allocates on
    the device that does the work.

    Outside any block, each thread has a context of its own with the defaults.

    >>> with yoke.Context("cpu", threads=1) as context:
    ...     spectrum = yoke.fft.fft([1, 0, 0, 0])
    >>> {step.device for step in context.ledger()}
    {'cpu'}
    """

    def __init__(
        self, device: str | None = None, *, threads: int = 0, memory_limit: int = 0
    ) -> None:
        self._device = "" if device is None else device
        self._threads = threads
        self._memory_limit = operator.index(memory_limit)
        self._variants: dict[tuple[str | None, int | None], _native.Context] = {}
        self._variant(None, None)
        _contexts.add(self)

    def __enter__(self) -> Self:
        _thread.contexts.append(self)
        return self

    def __exit__(self, *_: object) -> None:
        _thread.contexts.pop()

    def ledger(self) -> list[Step]:
        """The steps of all calls since the context was made or the ledger was cleared."""
        return [Step(*row) for variant in self._all() for row in variant.ledger()]

    def clear_ledger(self) -> None:
        for variant in self._all():
            variant.clear_ledger()

    def _all(self) -> list[_native.Context]:
        return list(self._variants.values())

    def _variant(self, device: str | None, threads: int | None) -> _native.Context:
        """With the settings that one call may replace."""
        found = self._variants.get((device, threads))
        if found is None:
            count = operator.index(threads or self._threads)
            name = self._device if device is None else device
            if not isinstance(name, str):
                raise InputError("device must be a string, such as 'cpu' or 'cuda:0'")
            if not (0 <= count < 2**31 and 0 <= self._memory_limit < 2**64):
                raise InputError("threads and memory_limit must be positive, or 0 for the default")
            made = _native.Context(name, count, self._memory_limit)
            found = self._variants.setdefault((device, threads), made)
        return found


class _ThreadState(threading.local):
    def __init__(self) -> None:
        self.contexts: list[Context] = []
        self.default: Context | None = None
        self.latest: _native.Context | None = None


_thread = _ThreadState()
_contexts: weakref.WeakSet[Context] = weakref.WeakSet()
_inherited: list[_native.Context] = []


def context_for(device: str | None, threads: int | None = None) -> _native.Context:
    """The context that a call with these arguments runs in."""
    state = _thread
    context = state.contexts[-1] if state.contexts else state.default
    if context is None:
        context = state.default = Context()
    state.latest = variant = context._variant(device, threads)
    return variant


def note_use(context: _native.Context) -> None:
    _thread.latest = context


def last_device() -> DeviceChoice | None:
    """Where this thread's latest call ran, and why there. None before the first.

    >>> x = yoke.solve([[2.0]], [1.0], device="cpu")
    >>> yoke.last_device().id, yoke.last_device().reason
    ('cpu', 'asked for by name')
    """
    found = _thread.latest.last_device() if _thread.latest else None
    return DeviceChoice(*found) if found and found[0] else None


def devices() -> list[Device]:
    """This machine's CPU, and then its CUDA and OpenCL devices. It loads their drivers.

    >>> yoke.devices()[0].id
    'cpu'
    """
    return [Device(*row) for row in _native.devices()]


def release_memory() -> None:
    """Frees the scratch memory and FFT tables that yoke keeps between calls, on every device.

    A factor's memory is freed when the factor is deleted.
    """
    for context in list(_contexts):
        for variant in context._all():
            variant.release_memory()


def _leave_inherited_devices() -> None:
    """A forked child can neither use nor close the GPUs that its parent had opened."""
    for context in _contexts:
        _inherited.extend(context._all())
        context._variants.clear()


os.register_at_fork(after_in_child=_leave_inherited_devices)
