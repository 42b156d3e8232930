"""Prints the benchmarks as a Markdown table. Usage: run.py [PART...]"""
import os
import sys
import tempfile

import bench
import counting
import emulation
import gate
import sampling
import scale


def main(wanted):
    usual = sampling.PARTS + scale.PARTS + counting.PARTS + emulation.PARTS
    parts = {part.__name__: part for part in usual + gate.PARTS}  # the gate takes long, so only when it is asked for
    if set(wanted) - set(parts):
        sys.exit(f"the parts are: {' '.join(parts)}")
    print("| measure | gmonpreload | beside | ratio | target |\n|---|---|---|---|---|")
    for name in wanted or [part.__name__ for part in usual]:
        with tempfile.TemporaryDirectory() as directory:
            os.chdir(directory)
            parts[name]()
            os.chdir("/")
    print(f"\n{len(bench.misses)} targets missed")


if __name__ == "__main__":
    main(sys.argv[1:])
