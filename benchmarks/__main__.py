"""`python -m benchmarks [NAME ...]`; without a name, the samplers."""

import os
import sys
from importlib import import_module

NAMES = ("samplers", "coherence", "clustering", "overhead", "commands", "scale", "quality")

if __name__ == "__main__":
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    from benchmarks.common import DATA

    if not set(sys.argv[1:]) <= set(NAMES):
        sys.exit(f"Choose from: {', '.join(NAMES)}")
    if not DATA.is_dir():
        print(f"Skipped: there is no data in {DATA}. Set TOPICBENCH_TEST_DATA.")
        sys.exit(0)
    for name in sys.argv[1:] or NAMES[:1]:
        print(f"\n## {name}\n")
        import_module(f"benchmarks.{name}").main()
