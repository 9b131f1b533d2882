from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

ROOT = Path(__file__).parents[1]


def shared(name):
    if not (folder := ROOT.parent / "shared" / name).is_dir():
        pytest.skip(f"the public files of ../shared/{name} are not beside the checkout")
    return folder


@pytest.fixture(scope="session")
def corpus():
    return shared("corpus")


@pytest.fixture(scope="session")
def pipeline():
    from pectus_tf import Assessor

    return Assessor().pipeline
