import json
import os
import signal
import subprocess
from pathlib import Path

import pytest
from distributed import Client, LocalCluster

from pectus_tf.cohort.cluster import on_cluster
from pectus_tf.cohort.task import Task
from pectus_tf.job import Job
from pectus_tf.result import InputError
from tests.cohort.outputs import finished, rows
from tests.command_line import PROGRAM, infer, wait_until


@pytest.fixture(scope="module")
def client():
    """Two worker processes, started before any test leaves its working folder."""
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None) as cluster,
        Client(cluster, set_as_default=False) as connected,
    ):
        yield connected


def test_a_cluster_gives_the_local_results_though_a_worker_is_killed(client, archive):
    workers = client.run(os.getpid)
    address = client.scheduler.address
    command = [*PROGRAM, "infer", archive(12), "--json", "--out", "out", "--scheduler", address]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as run:
        wait_until(lambda: len(finished()) >= 2 or run.poll() is not None)
        busy = next(worker for worker, tasks in client.processing().items() if tasks)
        os.kill(workers[busy], signal.SIGKILL)
        assert len(finished()) < 12
        lines = [json.loads(line) for line in run.stdout]
    assert run.returncode == 0
    (local,) = infer("archive/0/ct.nii")[1]
    sources = sorted(map(str, Path("archive").glob("*/ct.nii")))
    assert lines == [lines[0] | {"source": source} for source in sources]
    # Two processes can round a network's float32 output differently.
    for field in ("indices", "distances_mm", "level"):
        assert lines[0][field] == pytest.approx(local[field], abs=1e-3)
    assert [row["source"] for row in rows()] == sources
    written = finished()
    assert infer("archive", "--out", "out") == (0, lines)
    assert finished() == written


def test_a_worker_with_other_models_stops_the_run(client, archive):
    task = Task(Job().find(archive(1))[0], Job(), "other models")
    with pytest.raises(InputError, match="other models"):
        list(on_cluster([task], client.scheduler.address))
