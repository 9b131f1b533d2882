"""What to tell the user when a PACS fails."""

from pectus_tf.result import CodedError

DUPLICATE = 0x0111
"""The status with which a PACS declines an object that it holds already."""


class PacsError(CodedError):
    """A PACS gave no usable answer. The scan is not at fault."""
