import configparser

from tests.conftest import ROOT


def test_the_wheel_lists_every_package():
    setup = configparser.ConfigParser()
    setup.read(ROOT / "setup.cfg")
    folders = (path.parent.relative_to(ROOT) for path in ROOT.glob("pectus_tf/**/__init__.py"))
    wanted = {".".join(folder.parts) for folder in folders}
    wanted |= {"pectus_tf.configs", "pectus_tf.saved_models"}
    assert set(setup["options"]["packages"].split()) == wanted


def test_the_shipped_models_stay_under_25_mb():
    files = (path for path in (ROOT / "saved_models").rglob("*") if path.is_file())
    assert sum(path.stat().st_size for path in files) < 25e6
