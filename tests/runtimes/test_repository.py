import pytest
from google.protobuf import text_format
from tensorflow_serving.config.model_server_config_pb2 import ModelServerConfig

from pectus_tf import Assessor, InputError
from pectus_tf.runtimes import MODELS, SHIPPED, latest_version, versions
from pectus_tf.runtimes.repository import add_version
from pectus_tf.settings import AXIAL
from tests.command_line import invoke
from tests.runtimes.model_server import ModelServer
from tests.runtimes.samples import edited_models


def listed(repository):
    text = (repository / "models.config").read_text()
    return text_format.Parse(text, ModelServerConfig()).model_config_list.config


def test_the_shipped_models_export_as_a_repository_that_loads(tmp_path):
    assert invoke("export", tmp_path).exit_code == 0
    assert {(m.name, m.base_path, m.model_platform) for m in listed(tmp_path)} == {
        (model, f"/models/{model}", "tensorflow") for model in MODELS
    }
    with ModelServer(tmp_path) as server:
        assert Assessor(server=server.urls["rest"]).identity == Assessor().identity
    assert Assessor(tmp_path).identity == Assessor().identity


def test_an_export_adds_a_version_only_if_it_differs_from_the_latest(tmp_path):
    invoke("export", tmp_path)
    invoke("export", tmp_path)
    (first,) = versions(tmp_path, AXIAL)
    (first / "model.tflite").write_bytes(b"the user's own")
    invoke("export", tmp_path)
    assert [int(path.name) - int(first.name) for path in versions(tmp_path, AXIAL)] == [0, 1]
    assert (first / "model.tflite").read_bytes() == b"the user's own"


def test_the_server_never_sees_half_a_version(tmp_path):
    def write(folder):
        folder.mkdir()
        assert not versions(tmp_path, "model")
        raise OSError("the disk is full")

    with pytest.raises(OSError, match="full"):
        add_version(tmp_path, "model", write)
    assert not list((tmp_path / "model").iterdir())


def test_the_users_own_server_settings_stay(tmp_path):
    (tmp_path / "batching.config").write_text("mine")
    own = "model_config_list { config { name: 'mine' base_path: '/elsewhere' } }"
    (tmp_path / "models.config").write_text(own)
    invoke("export", tmp_path)
    assert [model.name for model in listed(tmp_path)] == ["mine", *MODELS]
    assert (tmp_path / "batching.config").read_text() == "mine"


def test_version_ten_is_later_than_nine(tmp_path):
    for name in ("9", "10", "old"):
        (tmp_path / AXIAL / name).mkdir(parents=True)
    assert latest_version(tmp_path, AXIAL).name == "10"


@pytest.mark.parametrize(
    ("runtime", "file"), [("litert", "model.tflite"), ("saved-model", "saved_model.pb")]
)
def test_a_damaged_model_is_named(runtime, file, tmp_path):
    models = edited_models(tmp_path / "models", AXIAL, lambda _: None)
    whole = (latest_version(SHIPPED, MODELS[0]) / file).read_bytes()
    (latest_version(models, MODELS[0]) / file).write_bytes(whole[:1000])
    with pytest.raises(InputError, match=f"{MODELS[0]}.* cannot be loaded"):
        Assessor(models, runtime)
