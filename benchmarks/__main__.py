"""Run the named suites, or all of them, on an otherwise idle machine."""

import platform
import sys
from importlib import metadata

import joblib
from llvmlite.binding import get_host_cpu_name

from benchmarks import compare, fits, interfaces, results, study
from drbench.core.checks import one_of

SUITES = {
    "replicate": study.replicate,
    "cores": study.cores,
    "tsne": fits.tsne,
    "isomap": fits.isomap,
    "metrics": fits.metrics,
    "compare": compare.beside_libraries,
    "compare-large": compare.large,
    "cold": interfaces.cold,
    "functions": interfaces.functions,
    "results": results.results,
    "commands": interfaces.commands,
}
PACKAGES = ("numpy", "scipy", "numba", "scikit-learn", "openTSNE", "scikit-learn-intelex")

if __name__ == "__main__":
    chosen = [one_of("suite", name, SUITES) for name in sys.argv[1:] or SUITES]
    versions = ", ".join(f"{name} {metadata.version(name)}" for name in PACKAGES)
    print(
        f"{joblib.cpu_count()} cores of {get_host_cpu_name()}, Python {platform.python_version()}"
    )
    print(versions, end="\n\n")
    for name in chosen:
        print(f"## {name}\n", flush=True)
        SUITES[name]()
