"""A script to trace, which prints the seconds of each of its functions."""

import collections
import time

import numpy as np

field = np.random.default_rng(0).random((768, 768))


def smooth() -> None:
    np.fft.ifft2(np.fft.fft2(field) * field)


def solve() -> None:
    np.linalg.solve(field @ field.T, field)


def react() -> None:
    np.sort(np.exp(np.sin(field)) ** 1.5, axis=None)


def count() -> None:
    collections.Counter(int(10 * value) for value in field[:100].flat)


seconds: dict[str, float] = collections.defaultdict(float)
for step in [smooth, solve, react, count] * 40:
    start = time.perf_counter()
    step()
    seconds[step.__name__] += time.perf_counter() - start
for name, spent in seconds.items():
    print(name, spent)
