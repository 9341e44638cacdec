import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.linalg import LinAlgError
from problems import assert_close, general_matrix, laplacian, random_values
from scipy import sparse

import yoke

TYPES = [np.float64, np.float32, np.complex128, np.complex64]
OPERATORS = {"N": lambda a: a, "T": lambda a: a.T, "H": lambda a: a.conj().T}


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("form", ["csr", "csc", "coo", "dense"])
def test_each_operator_and_the_determinant_agree_with_lapack(library, rng, form, dtype):
    a = general_matrix(rng, 60, dtype)
    full = a.toarray().astype(np.complex128)
    f = yoke.factorize(
        library.dense(a.toarray()) if form == "dense" else library.sparse(a.asformat(form))
    )
    assert (f.shape, f.dtype, f.method, f.inertia) == ((60, 60), dtype, "lu", None)
    for trans, operator in OPERATORS.items():
        for shape in [(60,), (60, 1), (60, 3)]:
            b = random_values(rng, shape, dtype)
            given_b = library.dense(b)
            x = f.solve(given_b, trans)
            assert library.owns(x) and library.to_numpy(x).dtype == dtype
            assert_close(library.to_numpy(x), np.linalg.solve(operator(full), b), dtype)
            np.testing.assert_array_equal(library.to_numpy(given_b), b)
    np.testing.assert_allclose(f.slogdet(), np.linalg.slogdet(full), rtol=1e3 * np.finfo(dtype).eps)


@pytest.mark.filterwarnings("ignore::scipy.sparse.SparseEfficiencyWarning")
@pytest.mark.parametrize("kind", ["array", "matrix"])
@pytest.mark.parametrize("form", ["bsr", "coo", "csc", "csr", "dia", "dok", "lil"])
def test_every_format_of_scipy(rng, form, kind):
    a = general_matrix(rng, 30)
    b = rng.random(30)
    x = yoke.solve(getattr(sparse, f"{form}_{kind}")(a), b)
    assert_close(x, np.linalg.solve(a.toarray(), b))


@given(
    seed=st.integers(0, 1000),
    n=st.integers(1, 25),
    make=st.sampled_from([sparse.csr_array, sparse.csc_array]),
    index_type=st.sampled_from([np.int32, np.int64, np.int16, np.uint32, ">i4"]),
    step=st.sampled_from([1, 2, -1]),
)
def test_duplicates_any_order_and_any_strides_are_taken_and_left_alone(
    seed, n, make, index_type, step
):
    rng = np.random.default_rng(seed)
    clean = make(general_matrix(rng, n))
    lines = np.repeat(np.arange(n), 2 * np.diff(clean.indptr))
    order = np.lexsort((rng.random(len(lines)), lines))

    def strided(values):
        room = np.empty(abs(step) * len(values), values.dtype)[::step]
        room[...] = values
        room.flags.writeable = False
        return room

    a = make(clean.shape)
    a.data = strided(np.repeat(clean.data / 2, 2)[order])
    a.indices = strided(np.repeat(clean.indices, 2)[order].astype(index_type))
    a.indptr = strided((2 * clean.indptr).astype(index_type))
    before = a.data, a.indices, a.indptr
    b = strided(rng.random(n))
    np.testing.assert_array_equal(yoke.solve(a, b), yoke.solve(clean, b.copy()))
    assert all(now is then for now, then in zip((a.data, a.indices, a.indptr), before, strict=True))


@pytest.mark.parametrize(
    "view",
    [
        np.asfortranarray,
        lambda a: np.pad(a, 3)[3:-3, 3:-3],
        lambda a: a[::-1].copy()[::-1],
        lambda a: np.repeat(a, 2, axis=1)[:, ::2],
        lambda a: a.astype(">f8"),
        lambda a: np.frombuffer(b"x" + a.tobytes(), offset=1).reshape(a.shape),
        np.ndarray.tolist,
    ],
)
def test_dense_arguments_may_have_any_layout(rng, view):
    a, b = general_matrix(rng, 20).toarray(), rng.random((20, 4))
    assert_close(yoke.solve(view(a), view(b)), np.linalg.solve(a, b))


@pytest.mark.parametrize("make", [sparse.csr_array, np.array])
@pytest.mark.parametrize(
    "a_type, b_type, x_type",
    [
        (np.int8, np.int8, np.float64),
        (np.float32, np.float64, np.float64),
        (np.float64, np.float32, np.float64),
        (np.float32, np.complex64, np.complex64),
        (np.float64, np.complex64, np.complex128),
        (np.complex64, np.float64, np.complex128),
    ],
)
def test_the_answer_has_the_greater_precision(rng, make, a_type, b_type, x_type):
    a = np.array([[3, 1], [1, 7]], a_type)
    b = np.array([1, 2], b_type) + (1j if np.dtype(b_type).kind == "c" else 0)
    x = yoke.solve(make(a), b)
    assert x.dtype == x_type
    assert_close(x, np.linalg.solve(a.astype(complex), b), x_type)


def test_a_real_factor_takes_a_complex_right_hand_side(library, rng):
    a, b = general_matrix(rng, 20), random_values(rng, (20, 2), complex)
    x = yoke.factorize(library.sparse(a)).solve(library.dense(b), "H")
    assert_close(library.to_numpy(x), np.linalg.solve(a.toarray().T, b))


@pytest.mark.parametrize("form", ["sparse", "dense"])
def test_the_matrix_and_the_right_hand_side_may_be_of_different_libraries(library, rng, form):
    a, b = general_matrix(rng, 20), rng.random(20)
    expected = np.linalg.solve(a.toarray(), b)
    a = a.toarray() if form == "dense" else a
    x = yoke.solve(a, library.dense(b))
    assert library.owns(x)
    assert_close(library.to_numpy(x), expected)
    assert_close(yoke.solve(getattr(library, form)(a), b), expected)


@pytest.mark.parametrize("form", ["csr", "csc"])
@pytest.mark.parametrize("triangle", [None, "lower", "upper"])
def test_refactoring_follows_the_eigenvalues_signs(library, rng, form, triangle):
    half = general_matrix(rng, 40, complex)
    hermitian = half + half.conj().T
    part = {None: lambda a: a, "lower": sparse.tril, "upper": sparse.triu}[triangle]

    def shifted(shift):
        return hermitian + shift * sparse.eye_array(40)

    f = yoke.factorize(library.sparse(part(shifted(50)).asformat(form)), triangle=triangle)
    assert (f.method, f.inertia) == ("cholesky", (40, 0, 0))
    b = random_values(rng, 40, complex)
    for shift, other_form in [(0.5, "coo"), (-3, "csr"), (60, "csc")]:
        f.refactorize(library.sparse(part(shifted(shift)).asformat(other_form)))
        full = shifted(shift).toarray()
        positive = np.count_nonzero(np.linalg.eigvalsh(full) > 0)
        assert f.inertia == (positive, 40 - positive, 0)
        assert_close(full @ library.to_numpy(f(library.dense(b))), b)
        assert 0 < f.backward_error < 1e-14


@pytest.mark.parametrize("make", [sparse.csr_array, np.array])
def test_a_factor_outlives_changes_to_its_matrix_and_refused_calls(rng, make):
    full, b = general_matrix(rng, 10).toarray(), rng.random(10)
    a = make(full)
    f = yoke.factorize(a)
    a *= 0
    for other in [
        make(np.eye(11)),
        make(1j * full),
        sparse.eye_array(10),
        sparse.csr_array(full + 1),
    ]:
        with pytest.raises(yoke.InputError):
            f.refactorize(other)
    assert_close(f.solve(b), np.linalg.solve(full, b))
    f.refactorize(make(2 * full))
    assert_close(f.solve(b), np.linalg.solve(2 * full, b))


@pytest.mark.parametrize("form", ["csr", "csc"])
def test_errors_name_the_callers_rows_and_columns(form):
    with pytest.raises(ValueError, match="row 0 and column 1|column 1 and row 0"):
        yoke.factorize(sparse.coo_array([[1, np.nan], [0, 1]]).asformat(form))
    no_second_row_or_third_column = sparse.coo_array([[1, 2, 0], [0, 0, 0], [3, 1, 0]])
    with pytest.raises(yoke.SingularMatrixError, match="row 1|column 2") as caught:
        yoke.factorize(no_second_row_or_third_column.asformat(form))
    assert pickle.loads(pickle.dumps(caught.value)).nullity == 1


def test_a_singular_system_is_solved_only_when_that_is_asked_for(library):
    full = np.array([[1.0, 2, 3], [4, 5, 6], [5, 7, 9]])
    a, b = library.sparse(sparse.csr_array(full)), full @ [1, 1, 0]
    for matrix in (a, library.dense(full)):
        with pytest.raises(LinAlgError, match="singular"):
            yoke.solve(matrix, library.dense(b))
    f = yoke.factorize(a, singular=True)
    assert_close(library.to_numpy(f.solve(library.dense(b))), np.linalg.pinv(full) @ b)
    assert_close(np.abs(f.null_space()), np.array([[1], [2], [1]]) / 6**0.5)
    with pytest.raises(LinAlgError, match="range"):
        f.solve(library.dense([1.0, 0, 0]))


def malformed(**arrays):
    a = sparse.csc_array(np.eye(2) + 1)
    for name, values in arrays.items():
        setattr(a, name, np.array(values))
    return a


EYE = sparse.eye_array(2, format="csr")


@pytest.mark.parametrize(
    "a, b, options, message",
    [
        (sparse.eye_array(2, 3), [1, 1], {}, "square"),
        (np.ones((2, 2, 2)), [1, 1], {}, "square"),
        (EYE, [1, 1, 1], {}, "shape"),
        (EYE, 1.0, {}, "shape"),
        (EYE, EYE, {}, "dense"),
        (EYE, [1, np.inf], {}, "finite|infinit"),
        (EYE, ["a", "b"], {}, "holds"),
        (EYE, np.ones(2, np.longdouble), {}, "holds"),
        (EYE, np.ma.array([1, 2], mask=[0, 1]), {}, "masked"),
        (EYE, [1, 1], {"method": "qr"}, "'cholesky'"),
        (np.eye(2), [1, 1], {"emulate": 9}, "10 to 16 moduli"),
        (sparse.eye_array(2), [1, 1], {"emulate": True}, "dense"),
        (EYE, [1, 1], {"device": "gpu"}, "gpu"),
        (EYE, [1, 1], {"device": 0}, "cuda:0"),
        (np.eye(2), [1, 1], {"method": "ldl"}, "dense"),
        (sparse.csr_array([[1, 2], [0, 1]]), [1, 1], {"method": "ldl"}, "symmetric"),
        (malformed(indices=[0, 1, 0, 2]), [1, 1], {}, "from 0 to 1"),
        (malformed(indptr=[0, 2, 5]), [1, 1], {}, "entries|index pointer"),
        (malformed(indptr=[0, 4, 3]), [1, 1], {}, "ends before|non-decreasing"),
        (malformed(indptr=[0, 2]), [1, 1], {}, "lengths"),
        (malformed(data=[1.0]), [1, 1], {}, "lengths"),
    ],
)
def test_bad_input_is_named(a, b, options, message):
    with pytest.raises(ValueError, match=message):
        yoke.solve(a, b, **options)


def test_empty_systems(library):
    assert yoke.solve(sparse.csr_array((0, 0)), np.empty(0)).shape == (0,)
    assert yoke.solve(library.dense(np.empty((0, 0))), library.dense(np.empty(0))).shape == (0,)
    assert yoke.solve(library.sparse(EYE), library.dense(np.empty((2, 0)))).shape == (2, 0)


def test_the_operator_is_the_inverse(rng):
    a = general_matrix(rng, 20, complex)
    inverse, operator = np.linalg.inv(a.toarray()), yoke.factorize(a).as_operator()
    assert_close(operator @ np.eye(20), inverse)
    assert_close(operator.H @ np.ones(20), inverse.conj().sum(axis=0))


def test_the_condition_number_is_near_the_true_one():
    a = laplacian(12, 2).tocsc()
    assert 1 / 3 < yoke.factorize(a).condition() / np.linalg.cond(a.toarray(), 1) < 1.001


def test_an_ordering_reduces_the_fill(library):
    a = laplacian(30, 2)
    order = yoke.ordering(library.sparse(a))
    np.testing.assert_array_equal(np.sort(order), np.arange(900))
    entries = [np.count_nonzero(np.linalg.cholesky(m.toarray())) for m in (a, a[order][:, order])]
    assert entries[1] < 0.5 * entries[0]
    assert yoke.factorize(a, ordering="natural").nnz == entries[0]


def test_mixed_precision_gives_a_double_answer_until_the_inertia_is_asked_for():
    a = sparse.diags_array([-1.1, 2.3, -1.1], offsets=[-1, 0, 1], shape=(50, 50), format="csr")
    x = np.linspace(1, 2, 50)
    np.testing.assert_allclose(yoke.solve(a, a @ x, precision="mixed"), x, rtol=1e-12)
    f = yoke.factorize(a, device="cpu", precision="mixed")
    np.testing.assert_allclose(f.solve(a @ x), x, rtol=1e-12)
    assert f.precision == "mixed"
    assert f.inertia == (50, 0, 0)
    assert (f.precision, f.precision_reason) == ("full", "the inertia was asked for")
    assert yoke.factorize(a, device="cpu").precision == "full"
    for other in (a.astype(np.float32), a.toarray()):
        with pytest.raises(ValueError, match=r"doubles|sparse"):
            yoke.factorize(other, precision="mixed")


def test_only_a_gpu_emulates_and_the_ledger_says_so(rng):
    a, b = rng.standard_normal((1500, 1500)), rng.random(1500)
    for device in {"cpu"} | {d.id for d in yoke.devices() if "cuda" in d.id and not d.problem}:
        with yoke.Context(device=device) as context:
            assert np.allclose(yoke.solve(a, b, emulate=True), np.linalg.solve(a, b), atol=1e-8)
        assert ("emulated update" in {step.name for step in context.ledger()}) == (device != "cpu")
