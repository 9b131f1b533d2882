import numpy as np
import pytest

from pectus_tf.scans import Scan


@pytest.fixture(scope="session")
def body():
    """A small noisy trunk with no symmetry, so that any flip or shift shows in its values."""
    shape = (24, 36, 44)
    z, y, x = np.meshgrid(*(np.linspace(-1, 1, side) for side in shape), indexing="ij")
    hu = np.where(np.hypot(x / 0.85, y / 0.7) < 1, 40 + 60 * z, -1000)
    hu[np.hypot((x + 0.4) / 0.3, y / 0.45) < 1 + 0.3 * z] = -820
    hu[np.hypot((x - 0.45) / 0.2, y / 0.3) < 1] = -780
    hu[np.hypot(x, y - 0.4) < 0.15] = 700
    hu += np.random.default_rng(0).normal(0, 12, shape)
    affine = np.array([[8, 0, 0, -160], [0, 7.5, 0, -110], [0, 0, 3, -420.0]])
    return Scan.from_affine(hu.round().clip(-1000).astype(np.int16), affine)
