"""Every benchmark: python -m tests.benchmarks [--quick]. The exit status says whether every target is met."""

import sys

from tests.benchmarks import (
    bench_beyond,
    bench_class,
    bench_cores,
    bench_drawing,
    bench_estimators,
    bench_first_fit,
    bench_fit,
    bench_labs,
    bench_many_features,
    bench_text,
    bench_tuning,
    bench_update,
    bench_web,
    bench_wide,
    bench_window,
)

quick = "--quick" in sys.argv
met = []
for benchmark in (
    bench_update,
    bench_window,
    bench_drawing,
    bench_fit,
    bench_labs,
    bench_first_fit,
    bench_wide,
    bench_many_features,
    bench_text,
    bench_estimators,
    bench_beyond,
    bench_web,
    bench_class,
    *([] if quick else [bench_tuning, bench_cores]),
):
    print(f"\n{benchmark.__doc__.split(':')[0]}\n", flush=True)
    met.append(benchmark.main(quick))
sys.exit(0 if all(met) else 1)
