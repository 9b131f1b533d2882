"""A cohort on the cores of this machine."""

from collections.abc import Iterator

from pectus_tf.cohort.task import Task
from pectus_tf.job import Outcome
from pectus_tf.scans.cores import core_count
from pectus_tf.workers import Workers


def on_this_machine(tasks: list[Task], cores: int | None) -> Iterator[Outcome]:
    cores = cores or core_count()
    count = min(cores, len(tasks))
    with Workers(count, cores // count) as workers:
        yield from workers.map(Task.__call__, tasks, Task.died)
