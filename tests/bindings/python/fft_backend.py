"""A pytest plugin that runs SciPy's own FFT tests with yoke as the backend."""

import multiprocessing

import pytest
import scipy.fft

import yoke

LEAST_TRANSFORMS = 4000

context = yoke.Context()
scipy.fft.register_backend("scipy")
scipy.fft.set_global_backend(yoke.fft)
multiprocessing.set_forkserver_preload([__name__])  # SciPy compares its workers' bits with its own


@pytest.fixture(autouse=True)
def recorded():
    with context:
        yield


def pytest_sessionfinish(session):
    """SciPy would pass by itself, if the backend declined everything."""
    transforms = sum(step.calls for step in context.ledger() if step.name != "plan")
    print(f"\nyoke ran {transforms} transforms")
    if transforms < LEAST_TRANSFORMS:
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
