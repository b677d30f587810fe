"""The formats of scanners and microscopes: DICOM, NIfTI, HDF5 and Zarr.

Their libraries are the extra `science`. Each reader checks the size in the header before it reads
any values, gives the axes in NumPy's order, slices before rows before columns, and opens nothing
but the file or folder that it is given.
"""

from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from ...errors import FileError
from ..loaded import Loaded

NIFTI = (".nii", ".nii.gz")
_FORMATS = {
    **dict.fromkeys((".dcm", ".dicom", ".ima"), "DICOM"),
    **dict.fromkeys(NIFTI, "NIfTI"),
    **dict.fromkeys((".h5", ".hdf5", ".nxs"), "HDF5"),
    ".zarr": "Zarr",
}
READABLE = tuple(_FORMATS)
_LIBRARIES = {"DICOM": "pydicom", "NIfTI": "nibabel", "HDF5": "h5py", "Zarr": "zarr"}
_ZARR_MARKS = ("zarr.json", ".zarray", ".zgroup")


def format_of(path: Path, suffix: str) -> str | None:
    """A folder is known by what it holds, and so is a DICOM file, which often has no suffix."""
    if not path.is_dir():
        return _FORMATS.get(suffix) or ("DICOM" if is_dicom(path) else None)
    if any((path / name).is_file() for name in _ZARR_MARKS):
        return "Zarr"
    return "DICOM" if any(map(is_dicom, path.iterdir())) else None


def is_dicom(path: Path) -> bool:
    if not path.is_file() or path.name.startswith("."):
        return False
    if _FORMATS.get(path.suffix.lower()) == "DICOM":
        return True
    try:
        with path.open("rb") as stream:
            return stream.read(132)[128:] == b"DICM"
    except OSError:
        return False


def check_installed(format: str) -> None:
    if find_spec(_LIBRARIES[format]) is None:
        raise FileError(
            f"{format} needs {_LIBRARIES[format]}. "
            "Install it with: pip install 'kernelwire[science]'"
        )


def read(path: Path, format: str, key: str | None, *, as_picture: bool) -> Loaded:
    check_installed(format)
    reader = import_module(f".{format.lower()}", __name__)
    loaded: Loaded = reader.read(path, key, as_picture)
    return loaded
