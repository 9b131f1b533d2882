"""Keras functional builders, and the one layer that they replace."""
