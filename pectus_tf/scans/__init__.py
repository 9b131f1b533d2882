"""Files to scans. Importing this package loads neither pydicom nor nibabel."""

from pectus_tf.scans.find import MapFiles, find_scan, find_scans, read_scan
from pectus_tf.scans.nifti.orientation import parse_orientation
from pectus_tf.scans.nifti.write import write_nifti
from pectus_tf.scans.sampling import AIR_HU, TISSUE_HU
from pectus_tf.scans.scan import Scan, Volume
from pectus_tf.scans.source import Candidate, LateDamageError, Source, Unusable

__all__ = [
    "AIR_HU",
    "TISSUE_HU",
    "Candidate",
    "LateDamageError",
    "MapFiles",
    "Scan",
    "Source",
    "Unusable",
    "Volume",
    "find_scan",
    "find_scans",
    "parse_orientation",
    "read_scan",
    "write_nifti",
]
