import itertools

import numpy as np
import pytest
import scipy.fft
import scipy.signal
from hypothesis import given
from hypothesis import strategies as st
from problems import assert_close, random_values

import yoke

REAL_INPUT = ("rfft", "ihfft")


@pytest.mark.parametrize("name", yoke.fft.__all__)
@pytest.mark.parametrize("norm", [None, "ortho", "forward"])
@pytest.mark.parametrize("dtype", [np.float32, np.complex128])
def test_each_function_agrees_with_scipy(library, rng, name, norm, dtype):
    x = random_values(rng, (3, 10, 7), dtype)
    x = x.real.copy() if name.startswith(REAL_INPUT) else x
    given_x = library.dense(x)
    y = getattr(yoke.fft, name)(given_x, norm=norm)
    expected = getattr(scipy.fft, name)(x, norm=norm)
    assert library.owns(y) and library.to_numpy(y).dtype == expected.dtype
    assert_close(library.to_numpy(y), expected, dtype)
    np.testing.assert_array_equal(library.to_numpy(given_x), x)


@given(st.data(), st.sampled_from([name for name in yoke.fft.__all__ if name.endswith("n")]))
def test_any_lengths_axes_and_strides(data, name):
    shape = data.draw(st.lists(st.integers(2, 9), min_size=1, max_size=4))
    steps = [data.draw(st.sampled_from([1, 1, 2, -1])) for _ in shape]
    dtype = data.draw(st.sampled_from("di" if name.startswith(REAL_INPUT) else "dDi"))
    x = random_values(np.random.default_rng(1), [2 * n for n in shape], dtype)
    x = x[tuple(slice(None, None, step) for step in steps)]
    x = x.transpose(data.draw(st.permutations(range(x.ndim))))
    axes = data.draw(st.lists(st.integers(-x.ndim, -1), min_size=1, unique=True))
    s = data.draw(st.none() | st.tuples(*[st.integers(1, 20) for _ in axes]))
    assert_close(
        getattr(yoke.fft, name)(x, s=s, axes=axes), getattr(scipy.fft, name)(x, s=s, axes=axes)
    )


@pytest.mark.parametrize("name", ["dctn", "dstn", "idctn", "idstn"])
@pytest.mark.parametrize("kind", [1, 2, 3, 4])
def test_each_type_with_each_scaling_needs_no_other_backend(rng, name, kind):
    x = rng.random((3, 10, 7))  # for complex input, SciPy ignores `orthogonalize`
    for norm, orthogonalize, lengths in itertools.product(
        [None, "ortho", "forward"], [None, False, True], [{}, {"s": [2, 9]}, {"axes": [1]}]
    ):
        options = {"norm": norm, "orthogonalize": orthogonalize, **lengths}
        expected = getattr(scipy.fft, name)(x, kind, **options)
        with scipy.fft.set_backend(yoke.fft, only=True):
            assert_close(getattr(scipy.fft, name)(x, kind, **options), expected)


def test_views_of_each_library(library, rng):
    x = random_values(rng, (6, 12), complex)
    y = yoke.fft.fft2(library.dense(x).conj().T[::2], s=(8, 4))
    assert_close(library.to_numpy(y), scipy.fft.fft2(x.conj().T[::2], s=(8, 4)))
    assert yoke.fft.rfft(library.dense(np.empty((0, 8)))).shape == (0, 5)


def test_an_input_is_overwritten_only_if_it_may_be(rng):
    x = random_values(rng, (4, 12), complex)
    expected, before = np.fft.ifft(x), x.copy()
    x.flags.writeable = False
    assert_close(yoke.fft.ifft(x, overwrite_x=True), expected)
    np.testing.assert_array_equal(x, before)
    assert yoke.fft.ifft(before, overwrite_x=True) is before
    assert_close(before, expected)


def test_windows_that_overlap_and_repeated_rows(rng):
    x = rng.random(50)
    for view in (np.lib.stride_tricks.sliding_window_view(x, 16), np.broadcast_to(x, (3, 50))):
        assert_close(yoke.fft.rfft(view), np.fft.rfft(view))


def test_scipys_signal_processing_runs_on_the_backend(rng):
    x = rng.standard_normal(5000)
    expected = scipy.signal.spectrogram(x)[2], scipy.signal.oaconvolve(x, x[:99])
    with yoke.Context() as context, scipy.fft.set_backend(yoke.fft, only=True):
        assert_close(scipy.signal.spectrogram(x)[2], expected[0])
        assert_close(scipy.signal.oaconvolve(x, x[:99]), expected[1])
    assert sum(step.calls for step in context.ledger() if step.name != "plan") >= 4


def test_what_yoke_lacks_is_left_to_scipy(rng):
    x = rng.random(8)
    expected = scipy.fft.fht(x, 0.1, 0)
    with pytest.raises(NotImplementedError):
        yoke.fft.fft(x.astype(np.longdouble))
    with scipy.fft.set_backend(yoke.fft):
        assert_close(scipy.fft.fht(x, 0.1, 0), expected)
        assert scipy.fft.fft(x.astype(np.longdouble)).dtype == np.clongdouble


@pytest.mark.parametrize("mode", ["full", "same", "valid"])
@pytest.mark.parametrize("dtype", [np.float32, np.complex128])
def test_convolution_agrees_with_the_direct_sum(library, rng, mode, dtype):
    x, taps = random_values(rng, (11, 2, 9), dtype), random_values(rng, (4, 3), dtype)
    expected = scipy.signal.convolve(x, taps.T[:, None], mode, "direct")
    for given_taps in (taps, library.dense(taps)):
        y = yoke.convolve(library.dense(x), given_taps, mode, axes=(2, 0))
        assert library.owns(y)
        assert_close(library.to_numpy(y), expected, dtype)


def test_circular_convolution_and_its_errors():
    assert_close(yoke.convolve([1, 2, 3], [0, 1], "circular"), [3, 1, 2])
    with pytest.raises(ValueError, match="dimensions"):
        yoke.convolve([1, 2, 3], [[1]])
    with pytest.raises(ValueError, match="'valid'"):
        yoke.convolve([1, 2, 3], [1], "wrap")


def test_a_large_result_keeps_its_memory_while_a_view_of_it_lives():
    x = np.random.default_rng(1).random((300, 1024)).astype(complex)
    row = yoke.fft.fft(x)[7]
    later = [yoke.fft.fft(2 * x) for _ in range(3)]
    yoke.release_memory()
    np.testing.assert_allclose(row, np.fft.fft(x[7]), atol=1e-10)
    later[0] /= 2
    np.testing.assert_allclose(later[0], np.fft.fft(x), atol=1e-10)
