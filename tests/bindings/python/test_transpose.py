import itertools

import numpy as np
import pytest
from problems import random_values
from scipy import sparse

import yoke


@pytest.mark.parametrize("form", ["csr", "csc", "coo"])
@pytest.mark.parametrize("dtype", [np.float32, np.complex128])
@pytest.mark.parametrize("density", [0, 0.3])
def test_a_matrix_keeps_its_class(library, rng, form, dtype, density):
    full = random_values(rng, (13, 29), dtype) * (rng.random((13, 29)) < density)
    a = library.sparse(sparse.coo_array(full).asformat(form))
    for conjugate in (False, True):
        t = yoke.transpose(a, conjugate=conjugate)
        assert type(t) is type(a) and getattr(t, "layout", 0) == getattr(a, "layout", 0)
        np.testing.assert_array_equal(library.to_numpy(t), full.conj().T if conjugate else full.T)


@pytest.mark.parametrize("dtype", [bool, np.int8, np.uint16, np.int64])
def test_duplicates_and_zeros_are_kept_in_their_order(dtype):
    a = sparse.csr_matrix((np.array([1, 0, 3, 4], dtype), [2, 0, 2, 0], [0, 3, 4]), shape=(2, 3))
    t = yoke.transpose(a)
    assert (t.indptr.tolist(), t.indices.tolist()) == ([0, 2, 2, 4], [0, 1, 0, 0])
    np.testing.assert_array_equal(t.data, np.array([0, 4, 1, 3], dtype), strict=True)
    assert a.indices.tolist() == [2, 0, 2, 0]


def test_other_formats_give_csr(rng):
    full = rng.random((4, 6))
    t = yoke.transpose(sparse.lil_array(full))
    assert t.format == "csr"
    np.testing.assert_array_equal(t.toarray(), full.T)


@pytest.mark.parametrize("axes", list(itertools.permutations((0, 1, -1))))
def test_a_tensor_is_permuted_and_sorted(rng, axes):
    full = rng.random((3, 4, 5)) * (rng.random((3, 4, 5)) < 0.5)
    t = yoke.transpose(sparse.coo_array(full), axes)
    np.testing.assert_array_equal(t.coords, np.nonzero(full.transpose(axes)))
    np.testing.assert_array_equal(t.toarray(), full.transpose(axes))


def test_a_tensor_of_pytorch(tensors, rng):
    full = rng.random((3, 4, 5)) * (rng.random((3, 4, 5)) < 0.5)
    t = yoke.transpose(tensors.dense(full).to_sparse(), (2, 0, 1))
    assert tensors.owns(t) and t.is_coalesced()
    np.testing.assert_array_equal(t.indices().cpu(), np.nonzero(full.transpose(2, 0, 1)))


def test_bad_input_is_named():
    a = sparse.eye_array(3, format="csr")
    with pytest.raises(ValueError, match="sparse"):
        yoke.transpose(np.eye(3))
    with pytest.raises(ValueError, match="once"):
        yoke.transpose(a, (0, 0))
    a.indices[1] = 3
    with pytest.raises(ValueError, match="3"):
        yoke.transpose(a)
