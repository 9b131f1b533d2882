import json
import operator
import os
import subprocess
from pathlib import Path

import psutil
import pytest

from pectus_tf.cohort import Cohort, find_cohort, headers, measure_cohort
from pectus_tf.job import Job
from pectus_tf.scans import Source
from tests import forms
from tests.cohort.faults import Crashes, Raises
from tests.cohort.outputs import finished, rows
from tests.command_line import PROGRAM, infer, invoke, wait_until
from tests.patients import chest


def test_every_scan_of_an_archive_gets_a_row_and_a_file(archive):
    archive(2)
    Path("archive/0/broken.nii").write_text("no scan")
    done = invoke("infer", "archive", "archive/1", "--json", "--out", "out")
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    assert done.exit_code == 1
    assert "3 scans: 2 measured, 1 refused, 0 failed." in done.stderr
    assert [(row["source"], row["status"], row["reason"]) for row in rows()] == [
        ("archive/0/broken.nii", "refused", "damaged"),
        ("archive/0/ct.nii", "ok", ""),
        ("archive/1/ct.nii", "ok", ""),
    ]
    assert [json.loads(Path("out", row["file"]).read_text()) for row in rows()] == lines
    assert lines[1] == infer("archive/0/ct.nii")[1][0]
    assert float(rows()[1]["haller"]) == pytest.approx(lines[1]["indices"]["haller"], abs=1e-3)


def test_headers_read_on_several_cores_give_the_same_scans(tmp_path, monkeypatch):
    for name in ("beside_thick_slices", "zipped_disc", "truncated_slice", "nifti"):
        (tmp_path / name).mkdir()
        forms.SAME[name](forms.sliced(chest(), slice(12)), tmp_path / name)
    alone = find_cohort([str(tmp_path)], Job())
    monkeypatch.setattr(headers, "FILES_WITHOUT_HELP", 0)
    shared = find_cohort([str(tmp_path)], Job(), workers=2)
    assert len(alone.sources) == 3
    assert repr(shared) == repr(alone)
    with headers.HeaderReaders(2) as readers:
        assert os.getpid() not in set(readers.map(operator.call, [os.getpid]))


def test_nothing_is_written_without_out(archive):
    archive(2)
    before = set(Path().rglob("*"))
    assert infer("archive", "--workers", 1)[0] == 0
    assert set(Path().rglob("*")) == before


def test_a_killed_run_leaves_no_process_and_the_next_does_only_the_rest(archive):
    command = [*PROGRAM, "infer", archive(12), "--out", "out", "--workers", "1"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as run:
        wait_until(lambda: len(finished()) >= 2)
        children = psutil.Process(run.pid).children(recursive=True)
        run.kill()
    assert children
    wait_until(lambda: not any(map(is_alive, children)))
    before = finished()
    assert len(before) < 12
    assert infer("archive", "--out", "out")[0] == 0
    assert before.items() < finished().items()
    assert [row["status"] for row in rows()] == ["ok"] * 12


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_bug_or_a_crash_costs_only_its_own_scan(archive, tmp_path):
    job = Job(out=tmp_path / "out")
    sources = [Source.of("crash", Crashes()), Source.of("bug", Raises()), *job.find(archive(1))]
    outcomes = list(measure_cohort(Cohort([], sources), job, workers=1))
    assert [(each.status, each.fields.get("reason")) for each in outcomes] == [
        ("failed", "worker_died"),
        ("failed", "internal_error"),
        ("ok", None),
    ]
    assert "ZeroDivisionError: a bug" in outcomes[1].fields["message"]
    assert len(rows()) == len(finished()) == 3
