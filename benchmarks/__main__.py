"""`python -m benchmarks [NAME…]`: run benchmarks, then print all metrics as one JSON line."""

import argparse
import json
from importlib import import_module

# Each is a module of this package with `def measure() -> dict[str, float]`.
BENCHMARKS = (
    "engine",
    "missions",
    "teams",
    "equipment",
    "pictures",
    "load",
    "costs",
    "taps",
    "start_up",
    "host_library",
    "round_opening",
)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument("names", nargs="*", help=f"by default all: {', '.join(BENCHMARKS)}")
    names = parser.parse_args().names or BENCHMARKS
    if unknown_names := [name for name in names if name not in BENCHMARKS]:
        parser.error(f"there is no {unknown_names[0]!r}, only {', '.join(BENCHMARKS)}")
    metrics: dict[str, float] = {}
    for name in names:
        benchmark_metrics = import_module(f"benchmarks.{name}").measure()
        print(
            f"{name}: " + ", ".join(f"{key} {value}" for key, value in benchmark_metrics.items()),
            flush=True,
        )
        metrics |= benchmark_metrics
    print(json.dumps(metrics))


if __name__ == "__main__":
    main()
