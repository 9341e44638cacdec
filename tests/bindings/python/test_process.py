"""How the package lives in a process: threads, signals, forks, streams and memory."""

import gc
import os
import subprocess
import sys
import textwrap
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from problems import assert_close, general_matrix, laplacian

import yoke

# Each takes many seconds, if nothing stops it.
LONG_CALLS = {
    "sparse": "yoke.factorize, laplacian(70, 3)",
    "dense": "yoke.factorize, np.random.rand(9000, 9000)",
    "price": "yoke.price, PUT | {'payoff': 'straddle', 'spot': np.linspace(30, 40, 10**5)}",
}


def run(script, **environment):
    head = "import numpy as np, yoke\nfrom problems import PUT, laplacian\n"
    path = os.pathsep.join([str(Path(__file__).parent), *sys.path])
    done = subprocess.run(
        [sys.executable, "-c", head + textwrap.dedent(script)],
        env=os.environ | {"PYTHONPATH": path} | environment,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.split()


def test_importing_and_small_work_start_no_cuda_and_import_no_other_library():
    script = """
        import sys
        yoke.solve(laplacian(5, 2), np.ones(25))
        print("libcuda" in open("/proc/self/maps").read())
        print({"torch", "cupy", "pandas"} & set(sys.modules))
    """
    assert run(script) == ["False", "set()"]


@pytest.mark.parametrize("call", LONG_CALLS.values(), ids=LONG_CALLS)
def test_another_thread_runs_during_a_call_and_can_interrupt_it(call):
    script = f"""
        import os, signal, threading, time
        function, argument = {call}
        def interrupt():
            while time.process_time() < start + 1:
                time.sleep(0.01)
            os.kill(os.getpid(), signal.SIGINT)
        start = time.process_time()
        threading.Thread(target=interrupt).start()
        with yoke.Context("cpu", threads=1):
            try:
                function(argument)
            except KeyboardInterrupt:
                print("stopped", time.process_time() < start + 4)
            print(yoke.solve([[2.0]], [1.0])[0])
    """
    assert run(script) == ["stopped", "True", "0.5"]


@pytest.mark.parametrize("start", ["fork", "spawn"])
def test_workers_of_multiprocessing_can_solve(start):
    script = f"""
        import multiprocessing
        a, b = laplacian(24, 3), np.ones(24**3)
        x = yoke.solve(a, b)
        with multiprocessing.get_context("{start}").Pool(2) as pool:
            print(all(np.allclose(x, y) for y in pool.starmap(yoke.solve, [(a, b)] * 2)))
    """
    assert run(script, OMP_NUM_THREADS="2", YOKE_DEVICE="cpu") == ["True"]


def test_a_forked_child_can_use_its_parents_factor():
    script = """
        import os
        a = laplacian(24, 3)
        f = yoke.factorize(a, device="cpu")
        if (child := os.fork()) == 0:
            f.refactorize(2 * a)
            os._exit(not np.allclose(2 * a @ f.solve(np.ones(24**3)), 1))
        print(os.waitpid(child, 0)[1])
    """
    assert run(script, PYTHONWARNINGS="ignore::DeprecationWarning") == ["0"]


@pytest.mark.parametrize("order", ["torch, yoke", "yoke, torch"])
def test_pytorchs_and_numpys_threads_are_left_as_they_were(order):
    pytest.importorskip("torch")
    script = f"""
        import {order}
        import numpy as np
        from problems import laplacian
        torch.set_num_threads(3)
        a, m = laplacian(20, 3), torch.rand(300, 300, dtype=torch.float64)
        for _ in range(2):
            assert np.allclose(a @ yoke.solve(a, np.ones(8000)), 1)
            assert np.allclose(yoke.solve(m, m @ m), m.numpy() @ np.eye(300))
        print(torch.get_num_threads())
    """
    assert run(script) == ["3"]


def test_threads_share_factors_and_drop_them_at_any_time(rng):
    a = general_matrix(rng, 200)
    shared, inverse = yoke.factorize(a), np.linalg.inv(a.toarray())
    spare = [yoke.factorize(a.toarray()) for _ in range(40)]

    def work(k):
        spare.pop()
        return shared.solve(np.eye(200)[k]) + yoke.solve(a, np.eye(200)[k])

    with ThreadPoolExecutor(4) as pool:
        assert_close(np.array(list(pool.map(work, range(40)))), 2 * inverse.T[:40])


def test_a_context_records_only_its_own_block_and_thread():
    with yoke.Context("cpu") as context:
        yoke.factorize(laplacian(5, 2))
        steps = context.ledger()
        other = threading.Thread(target=yoke.fft.fft, args=([1, 2],))
        other.start()
        other.join()
    yoke.fft.fft([1, 2])
    assert context.ledger() == steps and {step.device for step in steps} == {"cpu"}
    context.clear_ledger()
    assert context.ledger() == []


def test_a_named_device_and_a_memory_limit_hold():
    with pytest.raises(yoke.DeviceError):
        yoke.solve(laplacian(5, 2), np.ones(25), device="cuda:99")
    with yoke.Context("cpu", memory_limit=10**5), pytest.raises(MemoryError, match="limit"):
        yoke.factorize(laplacian(20, 3))
    script = "yoke.fft.fft([1]); print(yoke.last_device().reason)"
    assert run(script, YOKE_DEVICE="cpu") == ["asked", "for", "by", "name"]


def test_work_waits_for_the_callers_stream(gpu_library, rng):
    a, b = laplacian(60, 2), rng.random(3600)
    f, late = yoke.factorize(gpu_library.sparse(a)), gpu_library.dense(b)
    module = getattr(gpu_library, "cupy", None) or gpu_library.torch
    is_cupy = module.__name__ == "cupy"
    stream = module.cuda.Stream(non_blocking=True) if is_cupy else module.cuda.Stream()
    calls = [(f.solve, f.solve(b)), (yoke.fft.fft, np.fft.fft(b)), (yoke.fft.rfft, np.fft.rfft(b))]
    busy = gpu_library.dense(np.zeros((8192, 8192)))
    for call, expected in 2 * calls:  # the first round loads kernels, which waits for all streams
        with stream if is_cupy else module.cuda.stream(stream):
            given = late * 0
            for _ in range(5):
                busy @ busy
            given += late
            found = gpu_library.to_numpy(call(given))
        assert_close(found, expected)
        assert yoke.last_device().id == "cuda:0"


def test_gpu_memory_comes_back(gpu_library):
    """It reads the whole card's free memory, so nothing else may be using the card."""
    cupy = pytest.importorskip("cupy")
    x, a = gpu_library.dense(np.ones(4_000_037, complex)), gpu_library.sparse(laplacian(20, 3))

    def free_after_work():
        yoke.fft.fft(x)
        yoke.factorize(a)
        gc.collect()
        return cupy.cuda.runtime.memGetInfo()[0]

    free_after_work()
    yoke.release_memory()
    free = cupy.cuda.runtime.memGetInfo()[0]
    assert free_after_work() < free - 2**26
    yoke.release_memory()
    assert cupy.cuda.runtime.memGetInfo()[0] > free - 2**22
