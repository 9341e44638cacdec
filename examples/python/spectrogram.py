"""SciPy's spectrogram of a noisy chirp, with yoke computing its transforms."""

import numpy as np
import scipy.fft
import scipy.signal
from numpy.typing import NDArray

import yoke


def main(rate: int = 8000) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    t = np.arange(2 * rate) / rate
    noise = 0.3 * np.random.default_rng(1).standard_normal(len(t))
    signal = scipy.signal.chirp(t, f0=500, t1=2, f1=2500) + noise

    with scipy.fft.set_backend(yoke.fft):
        frequencies, times, power = scipy.signal.spectrogram(signal, rate)

    peaks = frequencies[power.argmax(axis=0)]
    print(f"the pitch rises from {peaks[0]:.0f} to {peaks[-1]:.0f} Hz; {yoke.last_device()}")
    return times, peaks


if __name__ == "__main__":
    main()
