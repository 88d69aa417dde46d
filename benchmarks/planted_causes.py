"""The causes that the diagnosis study plants, each with the same work done well."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from harness import CORES, Json

SMOOTH = [70, 84, 90, 98, 100, 112, 126, 140, 150]
PRIME_AND_SMOOTH = [(83, 84), (97, 98), (107, 108), (139, 140), (149, 150), (167, 168)]


@dataclass(frozen=True)
class Cause:
    finding: str
    workload: str
    draw: Callable[[Random], tuple[Json, Json]]
    """The keys of a healthy run, and those that plant the cause in it."""


def grid(random: Random) -> Json:
    return {"device": "gpu", "grid": random.sample(SMOOTH, 3)}


def awkward_grid(random: Random) -> tuple[Json, Json]:
    primes, smooth = zip(*random.sample(PRIME_AND_SMOOTH, 3), strict=True)
    return {"device": "gpu", "grid": smooth}, {"grid": primes}


def product(random: Random, least: int, most: int, step: int, **keys: object) -> Json:
    return {"device": "gpu", **{key: random.randrange(least, most, step) for key in "mnk"}, **keys}


def unaligned_product(random: Random) -> tuple[Json, Json]:
    healthy = product(random, 2305, 3700, 8, precision="fp16", pad=8, stored_padded=True)
    return healthy, {"pad": 1, "stored_padded": False}


def copy(random: Random, **keys: object) -> Json:
    return {"bytes": random.randrange(40, 120) * 1_000_000 + 4096, **keys}


def layer(random: Random, window: int, **keys: object) -> Json:
    side = random.randrange(40, 72, 2)
    sizes = {"batch": random.randrange(48, 96, 8), "image": [side, side], "filter": [window] * 2}
    way = {"device": "gpu", "precision": "fp16", "layout": "nhwc", "algorithm": "search"}
    return {**sizes, "channels_in": 64, "channels_out": 128, "padding": window // 2, **way, **keys}


def huge_layer(random: Random) -> tuple[Json, Json]:
    """Depthwise, since cuDNN 9.14's other kernels are as fast past 2^31 elements as below."""
    sizes = {"image": [513, 513], "batch": random.randrange(65, 80), "channels_in": 128}
    way = {"algorithm": "heuristic", "split": 2}
    healthy = layer(random, 3, **sizes, groups=128, stride=2, padding=0, **way)
    return healthy, {"split": 1}


def crystal(random: Random) -> Json:
    sizes = {"grid": random.sample(SMOOTH[:4], 3), "smooth_grid": [45, 48, 50]}
    return {
        "device": "gpu",
        **sizes,
        "bands": random.randrange(10, 20),
        "functional": "gga",
        "iterations": 1,
    }


def loops(random: Random, least: int, **keys: object) -> Json:
    return {
        "elements": random.randrange(least, 3 * least),
        "launches": random.randrange(20, 90),
        **keys,
    }


CAUSES = [
    Cause("planning_in_loop", "fft", lambda r: (grid(r), {"plan": "every_call"})),
    Cause("allocation_in_loop", "fft", lambda r: (grid(r), {"allocate": "every_call"})),
    Cause("host_device_traffic", "fft", lambda r: (grid(r), {"data": "host"})),
    Cause("awkward_size", "fft", awkward_grid),
    Cause("exchange_bound", "fft", lambda r: (grid(r), {"ranks": 4, "exchange": "alltoall"})),
    Cause("startup", "fft", lambda r: (grid(r), {"passes": 1})),
    Cause(
        "tensor_cores_unused",
        "gemm",
        lambda r: (product(r, 2304, 3700, 128, precision="fp16"), {"tensor_cores": False}),
    ),
    Cause("unaligned_channels", "gemm", unaligned_product),
    Cause("small_calls", "gemm", lambda r: (product(r, 24, 72, 8, batch=300), {"batched": False})),
    Cause(
        "gpu_oversubscribed", "gemm", lambda r: (product(r, 256, 520, 32, batch=12), {"ranks": 4})
    ),
    Cause(
        "load_imbalance",
        "gemm",
        lambda r: (
            product(r, 500, 800, 8, device="cpu", batch=3, ranks=3, threads=1),
            {"ranks": 2},
        ),
    ),
    Cause(
        "launch_bound",
        "launch",
        lambda r: (loops(r, 5000, device="gpu", fuse=True), {"fuse": False, "synchronize": True}),
    ),
    Cause(
        "cpu_oversubscribed",
        "launch",
        lambda r: (loops(r, 200_000, ranks=1, threads=CORES // 2), {"threads": 3 * CORES}),
    ),
    Cause(
        "pageable_memory",
        "transfer",
        lambda r: (copy(r, to="device", **{"from": "pinned"}), {"from": "heap"}),
    ),
    Cause(
        "first_touch",
        "transfer",
        lambda r: (copy(r, ranks=1, method="threaded"), {"allocate": "every_call"}),
    ),
    Cause(
        "too_few_host_cores",
        "transfer",
        lambda r: (copy(r, ranks=1, method="threaded"), {"method": "memcpy"}),
    ),
    Cause("host_fallback", "planewave", lambda r: (crystal(r), {"on_host": ["v_xc"]})),
    Cause("layout_conversion", "conv", lambda r: (layer(r, 3), {"layout": "nchw"})),
    Cause(
        "unfused_bias",
        "conv",
        lambda r: (layer(r, 1, bias=True, fuse_bias=True), {"fuse_bias": False}),
    ),
    Cause(
        "slow_algorithm",
        "conv",
        lambda r: (layer(r, 3), {"api": "legacy", "algorithm": "implicit_gemm"}),
    ),
    Cause("large_tensor", "conv", huge_layer),
]
