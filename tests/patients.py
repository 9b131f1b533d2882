"""Phantom patients as scans, files and results. Each is made once for all tests."""

from dataclasses import replace
from functools import cache

import numpy as np

from pectus_tf import Assessor
from pectus_tf.reports.report import Report
from pectus_tf.result import Assessment, Level
from pectus_tf.scans import Source, write_nifti
from pectus_tf.simulate.acquisition import Acquired, rasterise
from pectus_tf.simulate.phantom import Phantom
from tests import forms
from tests.chests import placed

FUNNEL_MM = 45
assessor = cache(Assessor)


@cache
def scan(funnel_mm=FUNNEL_MM):
    phantom = Phantom(funnel_mm=funnel_mm)
    return rasterise(Acquired(phantom, phantom.bounds_lps_mm, noise_hu=10), (2, 2, 4))


@cache
def chest():
    """The default funnel in thinner slices, and with more noise."""
    phantom = Phantom(funnel_mm=FUNNEL_MM)
    return rasterise(Acquired(phantom, phantom.bounds_lps_mm, noise_hu=12), (2, 2, 3))


def without_lungs():
    x, y, _ = np.moveaxis(forms.centres_of(scan()), -1, 0)
    body = np.where(np.hypot(x / 160, (y + 30) / 115) < 1, 30, -1000).astype(np.int16)
    return replace(scan(), stored=np.maximum(scan().stored, body))


class _InMemory:
    series = None

    def __init__(self, volume):
        self.read = self.read_lazily = lambda: volume


@cache
def report(funnel_mm=FUNNEL_MM):
    source = Source.of("scan.nii.gz", _InMemory(scan(funnel_mm)))
    return Report.of(assessor().pipeline, *assessor().assess_source(source))


def nifti(folder, volume=None, name="scan.nii"):
    write_nifti(volume or scan(), folder / name)
    return folder / name


def dicom(folder, volume=None, **tags):
    return forms.save(forms.slices(volume or scan(), **tags), folder)


def assessment(chest=None, **changed):
    """A result that no network made, whose distances can be read off tests/chests.py."""
    chest = chest or placed()
    points = {name: tuple(point.tolist()) for name, point in chest.points_lps_mm.items()}
    level = Level(0, "deepest_depression")
    fields = {"intervals": {}, "warnings": (), "models": {"pectus_axial": 1}, "source": "a.nii"}
    return Assessment(chest.distances, level, points, chest.axis, {}, {}, **fields | changed)
