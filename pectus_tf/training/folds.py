"""One network trained without one fold of the patients, and run without an export."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import keras
import numpy as np
import tensorflow as tf

from pectus_tf.labels.corpus import LabelledScan
from pectus_tf.runtimes import LoadedNetwork, Outputs
from pectus_tf.settings import ModelSettings
from pectus_tf.training.config import Config
from pectus_tf.training.fit import build, fit, scorer
from pectus_tf.training.heatmaps import find_peaks
from pectus_tf.training.loop import WEIGHTS
from pectus_tf.training.pool import held_out_pool, training_pool


class TrainedNetwork(LoadedNetwork):
    """A Keras network behind the runtimes' protocol."""

    version = 0

    def __init__(self, network: keras.Model, config: Config, model: str) -> None:
        block = config.blocks[model]
        self.settings = ModelSettings(block.view, block.points, config.measure, "")
        self._run = tf.function(
            lambda hu: find_peaks(network(hu, training=False), block),
            input_signature=[tf.TensorSpec((None, *block.view.shape))],
        )

    def run(self, hu: np.ndarray) -> Outputs:
        return {name: each.numpy() for name, each in self._run(hu.astype(np.float32)).items()}


@dataclass(frozen=True)
class Fold:
    config: Config
    training: list[LabelledScan]
    held_out: list[LabelledScan]
    folder: Path
    cache: Path

    def network(self, model: str) -> keras.Model:
        """Trains it, unless this or another experiment already did with the same settings."""
        config, block = self.config, self.config.blocks[model]
        labels = [scan.label_path.read_bytes() for scan in self.training]
        recipe = repr([block, config.data, config.seed, labels]).encode()
        folder = self.folder / f"{model}-{hashlib.sha256(recipe).hexdigest()[:12]}"
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "config.json").write_bytes(config.to_json())
        fitted = training_pool(self.cache, self.training, config, model)
        held_out = held_out_pool(self.cache, self.held_out, config, model)
        fit(block, fitted, held_out, folder, config.seed)
        return build(block, folder / WEIGHTS)

    def misses_mm(self, model: str) -> list[np.ndarray]:
        """For each held-out scan (views, points, 2), NaN where a point is absent."""
        pools = [held_out_pool(self.cache, [scan], self.config, model) for scan in self.held_out]
        records = [record for pool in pools for record in pool]
        _, misses_mm = scorer(self.network(model), self.config.blocks[model], records)()
        return np.split(misses_mm, np.cumsum([len(pool) for pool in pools])[:-1])
