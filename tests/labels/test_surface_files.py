import json

import numpy as np
import pytest

from pectus_tf.labels.propose.hints import read_hints
from pectus_tf.labels.surface_files import read_surfaces, write_surfaces
from pectus_tf.result import InputError
from pectus_tf.simulate.phantom import Phantom
from tests.conftest import ROOT

LABELS = ROOT / "labels"
SHIPPED = read_hints(LABELS / "hints.toml")


@pytest.mark.parametrize("seed", range(4))
def test_every_point_comes_back_within_the_rounding(tmp_path, seed):
    rng = np.random.default_rng(seed)
    shift = rng.uniform(-2000, 2000, 3)
    surfaces = Phantom.random(rng).surfaces.moved(lambda points: points + shift)
    write_surfaces(surfaces, tmp_path / "a.json")
    for name, points in vars(read_surfaces(tmp_path / "a.json")).items():
        np.testing.assert_allclose(points, getattr(surfaces, name), rtol=0, atol=0.0501)


def test_tilted_levels_are_not_flattened_in_silence(tmp_path):
    tilted = Phantom().surfaces.moved(lambda points: points + points[:, :1] * [0, 0, 0.1])
    with pytest.raises(ValueError, match="axial planes"):
        write_surfaces(tilted, tmp_path / "a.json")


@pytest.mark.parametrize(
    "change",
    [{"format": 2}, {"wall": [[1, 2]]}, {"spine": None}, {"landmarks_lps_mm": {}},
     {"levels_z_mm": [3, 2, 1]}],
)  # fmt: skip
def test_a_damaged_file_is_named(tmp_path, change):
    path = tmp_path / "damaged.json"
    write_surfaces(Phantom().surfaces, path)
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(InputError, match=r"damaged\.json is not a surface label"):
        read_surfaces(path)


@pytest.mark.parametrize("name", SHIPPED)
def test_a_shipped_label_is_an_adult_chest_at_its_hinted_heights(name):
    surfaces = read_surfaces(LABELS / "surfaces" / f"{name}.json")
    assert surfaces.landmarks[:, 2].tolist() == SHIPPED[name].heights_z_mm.tolist()
    z_mm, end_z_mm = surfaces.spine[:, 0, 2], surfaces.landmarks[1, 2]
    assert z_mm[0] <= end_z_mm - 50
    level = abs(z_mm - end_z_mm).argmin()
    depth_mm = surfaces.spine[level, 0, 1] - surfaces.sternum[level, 1, 1]
    assert 1.2 < np.ptp(surfaces.wall[level, :, 0]) / depth_mm < 3.25
    assert (surfaces.wall[:, 0, 0] < surfaces.spine[:, 0, 0]).all()
    assert (surfaces.wall[:, -1, 0] > surfaces.spine[:, 0, 0]).all()
    assert (np.diff(surfaces.sternum[..., 0]) > 0).all()
    assert np.linalg.norm(np.diff(surfaces.wall, axis=0), axis=2).max() < 12
