"""The array libraries that tests run on. One that is absent, or has no GPU, is skipped."""

import numpy as np
import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


class NumPy:
    device = "cpu"

    def dense(self, x):
        return np.array(x)

    def sparse(self, a):
        return a.copy()

    def owns(self, x):
        return type(x) is np.ndarray

    def to_numpy(self, x):
        return x.toarray() if hasattr(x, "toarray") else x


class CuPy:
    device = "cuda:0"

    def __init__(self):
        self.cupy = pytest.importorskip("cupy")
        self.cupyx = pytest.importorskip("cupyx.scipy.sparse")
        if not self.cupy.cuda.is_available():
            pytest.skip("CuPy has no GPU")

    def dense(self, x):
        return self.cupy.array(x)

    def sparse(self, a):
        return getattr(self.cupyx, f"{a.format}_matrix")(a)

    def owns(self, x):
        return isinstance(x, self.cupy.ndarray)

    def to_numpy(self, x):
        return (x.toarray() if hasattr(x, "toarray") else x).get()


class PyTorch:
    def __init__(self, device):
        self.torch = pytest.importorskip("torch")
        self.device = device
        if device != "cpu" and not self.torch.cuda.is_available():
            pytest.skip("PyTorch has no GPU")

    def dense(self, x):
        return self.torch.tensor(np.array(x), device=self.device)

    def sparse(self, a):
        return self.dense(a.toarray()).to_sparse(layout=getattr(self.torch, f"sparse_{a.format}"))

    def owns(self, x):
        return isinstance(x, self.torch.Tensor) and str(x.device) == self.device

    def to_numpy(self, x):
        return x.to_dense().cpu().numpy()


LIBRARIES = {
    "numpy": NumPy,
    "torch": lambda: PyTorch("cpu"),
    "cupy": CuPy,
    "torch-cuda": lambda: PyTorch("cuda:0"),
}


@pytest.fixture(params=LIBRARIES)
def library(request):
    return LIBRARIES[request.param]()


@pytest.fixture(params=["torch", "torch-cuda"])
def tensors(request):
    return LIBRARIES[request.param]()


@pytest.fixture(params=["cupy", "torch-cuda"])
def gpu_library(request):
    return LIBRARIES[request.param]()


@pytest.fixture
def rng():
    return np.random.default_rng(1)
