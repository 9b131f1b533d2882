"""Which earlier results a run may keep."""

import os
from dataclasses import dataclass, replace
from pathlib import Path

import pytest

from pectus_tf.cohort import Cohort, measure_cohort
from pectus_tf.cohort.folder import Folder, recorded
from pectus_tf.job import Job, deliver
from pectus_tf.result import Refusal
from pectus_tf.scans import Source
from pectus_tf.settings import AXIAL
from tests import forms
from tests.cohort.faults import Raises
from tests.cohort.outputs import finished, rows
from tests.command_line import infer
from tests.patients import chest
from tests.runtimes.samples import edited_models

RUN = "archive", "--out", "out", "--report", "none"


def test_an_unchanged_scan_is_printed_again_but_not_measured_again(archive):
    archive(1)
    first, written = infer(*RUN), finished()
    assert infer(*RUN) == first
    assert finished() == written


def change_a_voxel_but_not_the_size_or_time():
    path = Path("archive/0/ct.nii")
    before = path.stat()
    path.write_bytes(path.read_bytes()[:-2] + b"\0\xfc")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


CHANGES = {
    "file": change_a_voxel_but_not_the_size_or_time,
    "lost result": lambda: next(Path("out").glob("*.json")).unlink(),
    "torn receipt": lambda: next(Path("out/.receipts").iterdir()).write_text('{"path": '),
    "level": lambda: ("--level", 0),
    "identify": lambda: ("--identify",),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_has_the_scan_measured_again(archive, change):
    archive(1)
    infer(*RUN)
    written, options = finished(), CHANGES[change]()
    assert infer(*RUN, *(options if isinstance(options, tuple) else ()))[0] == 0
    assert not finished().items() & written.items()
    assert len(rows()) == 1


def test_other_weights_in_the_same_folder_have_the_scan_measured_again(archive):
    archive(1)
    infer(*RUN, "--model", edited_models(Path("models"), AXIAL, lambda _: None))
    written = finished()
    Path("models").rename("before")
    infer(*RUN, "--model", edited_models(Path("models"), AXIAL, retrained))
    assert not finished().items() & written.items()


def retrained(settings):
    settings["weights_sha256"] = "0"


def test_a_failure_is_tried_again(archive, tmp_path):
    job = Job(out=tmp_path / "out")
    (source,) = job.find(archive(1))
    for candidates, status in (((Raises(),), "failed"), (source.candidates, "ok")):
        cohort = Cohort(["archive"], [replace(source, candidates=candidates)])
        assert [outcome.status for outcome in measure_cohort(cohort, job)] == [status]


def test_the_table_keeps_other_runs_rows_but_not_those_of_removed_scans(archive):
    archive(2)
    for number in (0, 1):
        infer(f"archive/{number}", *RUN[1:])
    assert [row["source"] for row in rows()] == ["archive/0/ct.nii", "archive/1/ct.nii"]
    Path("archive/0/ct.nii").unlink()
    infer(*RUN)
    assert [row["source"] for row in rows()] == ["archive/1/ct.nii"]


def test_discs_read_one_after_another_from_one_drive_all_keep_their_rows(archive):
    for study in ("1.2.3.1", "1.2.3.2", "1.2.3.1"):
        forms.save(forms.slices(chest(), StudyInstanceUID=study), Path("drive"))
        infer("drive", *RUN[1:])
    assert sorted(row["study_uid"] for row in rows()) == ["1.2.3.1", "1.2.3.2"]


def test_a_kept_result_is_named_as_this_run_was_given_it(archive):
    archive(1)
    infer(*RUN)
    written, path = finished(), str(Path("archive/0/ct.nii").absolute())
    assert infer(path, *RUN[1:])[1][0]["source"] == rows()[0]["source"] == path
    assert finished() == written


SOURCE = Source.of("scan", Raises())


def record(job, *reports):
    def produce():
        outcome = deliver(SOURCE, Refusal("scan", "no_chest", ""), job)
        for report in reports:
            report.write_text("ours")
        return replace(outcome, files=(*outcome.files, *reports))

    Folder(job.out, job, "models")
    recorded(produce, SOURCE, Path("scan").absolute(), job, lambda: "models")


def test_the_content_of_a_file_that_an_option_names_counts(tmp_path):
    @dataclass(frozen=True)
    class WithFile(Job):
        notes: Path = tmp_path / "notes"

    job = WithFile(out=tmp_path / "out")
    job.notes.write_text("one")
    record(job)
    assert Folder(job.out, job, "models").resume([], [SOURCE])
    job.notes.write_text("two")
    assert not Folder(job.out, job, "models").resume([], [SOURCE])


def test_an_outdated_report_is_removed_unless_the_user_changed_it(tmp_path):
    job, outdated, edited = Job(out=tmp_path), tmp_path / "a.pdf", tmp_path / "a.html"
    record(job, outdated, edited)
    os.utime(edited, (0, 0))
    record(job)
    assert (outdated.exists(), edited.exists()) == (False, True)
