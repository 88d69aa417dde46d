"""Spends its time in one way after another, and prints each one's seconds."""

import collections
import json
import threading
import time

PHASE_S = 0.04


def repeat():
    end = time.perf_counter() + PHASE_S
    return iter(lambda: time.perf_counter() < end, False)


def interpret():
    for _ in repeat():
        total = 0
        for i in range(10_000):
            total += i * i


def größe():
    for _ in repeat():
        json.dumps(list(range(10_000)))


def nap():
    time.sleep(PHASE_S)


def in_thread():
    for _ in repeat():
        sum(range(100_000))


def delegate():
    thread = threading.Thread(target=in_thread)
    thread.start()
    thread.join()


seconds = collections.Counter()
for phase in [interpret, größe, nap, delegate] * 8:
    seconds[phase.__name__] -= time.perf_counter()
    phase()
    seconds[phase.__name__] += time.perf_counter()
for name, spent in seconds.items():
    print(name, spent)
