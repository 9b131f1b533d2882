"""The training loop of every network: devices, schedule, resuming, and the best weights."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from pathlib import Path

import keras
import tensorflow as tf

from pectus_tf.result import InputError
from pectus_tf.runtimes.quiet import silenced
from pectus_tf.training.config import FitSettings
from pectus_tf.training.history import Epoch, History

WEIGHTS = "network.weights.h5"
Validate = Callable[[], tuple[float, float]]
"""Gives the validation loss, and the error in millimetres by which epochs are ranked."""


@dataclass(frozen=True)
class Task:
    """`batches(epoch)` gives that epoch's `steps` batches, the same each time that it is asked."""

    build: Callable[[], keras.Model]
    loss: Callable[[tf.Tensor, tf.Tensor], tf.Tensor] | str
    batches: Callable[[int], tf.data.Dataset]
    steps: int
    validator: Callable[[keras.Model], Validate]


def run_task(task: Task, settings: FitSettings, folder: Path, seed: int) -> None:
    """Trains into `folder`, carrying on after its last finished epoch if it has one."""
    keras.utils.set_random_seed(seed)
    folder.mkdir(parents=True, exist_ok=True)
    history = History.read(folder)
    with _devices().scope(), _precision(settings.precision):
        model, optimiser = task.build(), _optimiser(settings, task.steps)
        model.compile(optimiser, task.loss, jit_compile=False)
        model.optimizer.build(model.trainable_variables)
        if history.epochs:
            load_weights(model, _state(folder, len(history.epochs)))
    validate = task.validator(model)
    while (epoch := len(history.epochs)) < settings.epochs:
        stale = history.epochs_since_least_loss
        if settings.stop_patience and stale >= settings.stop_patience:
            break
        if settings.patience and stale and stale % settings.patience == 0:
            optimiser.learning_rate = float(optimiser.learning_rate) * settings.plateau_factor
        with redirect_stdout(sys.stderr):
            log = model.fit(
                task.batches(epoch),
                initial_epoch=epoch,
                epochs=epoch + 1,
                verbose=1 if sys.stderr.isatty() else 2,
                shuffle=False,
            )
        loss, error_mm = validate()
        progress = f"{folder.name}, epoch {epoch + 1} of {settings.epochs}"
        print(f"{progress}: validation error {error_mm:.2f} mm", file=sys.stderr)
        if error_mm < history.least_error_mm or not history.epochs:
            # An uncompiled twin saves the weights without the optimiser.
            _save(keras.Model(model.input, model.output), folder / WEIGHTS)
        _save(model, _state(folder, epoch + 1))
        history.add(Epoch(log.history["loss"][0], loss, error_mm, float(optimiser.learning_rate)))
        _state(folder, epoch).unlink(missing_ok=True)


def load_weights(model: keras.Model, path: Path) -> None:
    try:
        model.load_weights(path)
    except (OSError, ValueError) as error:
        raise InputError(f"{path} holds no weights for the config's network.") from error


def _devices() -> tf.distribute.Strategy:
    """Every GPU, or without one every logical CPU. Each takes a share of each batch."""
    with silenced():  # Without a GPU, the search for one prints an error.
        devices = tf.config.list_logical_devices("GPU") or tf.config.list_logical_devices("CPU")
    if len(devices) == 1:
        return tf.distribute.get_strategy()
    print(f"Training on {len(devices)} devices", file=sys.stderr)
    return tf.distribute.MirroredStrategy([device.name for device in devices])


@contextmanager
def _precision(name: str) -> Iterator[None]:
    """Weights stay float32 under every policy, so an export does not depend on it."""
    if name == "auto":
        name = "mixed_float16" if tf.config.list_logical_devices("GPU") else "float32"
    keras.config.set_dtype_policy(name)
    try:
        yield
    finally:
        keras.config.set_dtype_policy("float32")


def _optimiser(settings: FitSettings, steps: int) -> keras.optimizers.Adam:
    rate = settings.learning_rate
    if settings.schedule == "cosine":
        total = steps * settings.epochs
        warm_up = min(200, total // 10)
        rate = keras.optimizers.schedules.CosineDecay(
            rate / 20, total - warm_up, 0.005, warmup_target=rate, warmup_steps=warm_up
        )
    optimiser = keras.optimizers.Adam(rate, weight_decay=settings.weight_decay)
    optimiser.exclude_from_weight_decay(var_names=["bias", "beta", "gamma"])
    return optimiser


def _state(folder: Path, epochs: int) -> Path:
    return folder / f"after-{epochs}.weights.h5"


def _save(model: keras.Model, path: Path) -> None:
    partial = path.with_name("partial.weights.h5")
    model.save_weights(partial)
    partial.replace(path)
