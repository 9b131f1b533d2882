"""How much longer a cold `infer` takes with its report, as the table of docs/reports.md.

python -m benchmarks.report SCAN...
"""

import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.timing import PECTUS_TF, row, run, table

ROUNDS = 5


def with_report_s(scan: str) -> float:
    with TemporaryDirectory() as out:
        return run(PECTUS_TF, "infer", scan, "--out", out).wall_s


if __name__ == "__main__":
    table("Scan", "Alone", "With the whole report", "Ratio")
    for scan in sys.argv[1:]:
        alone = median(run(PECTUS_TF, "infer", scan).wall_s for _ in range(ROUNDS))
        whole = median(with_report_s(scan) for _ in range(ROUNDS))
        row(Path(scan).name, f"{alone:.2f} s", f"{whole:.2f} s", f"{whole / alone:.1f}")
