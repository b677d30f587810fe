"""A DICOM file's frames as stored, but with colours as RGB. imagecodecs unpacks the JPEG kinds."""

from typing import Any

import imagecodecs
import numpy as np
from pydicom import uid
from pydicom.encaps import generate_frames
from pydicom.pixels import convert_color_space, pixel_array

from ...dtypes import Array
from ...errors import FileError
from .dicom_slices import frame_shape


def frames_of(data: Any) -> Array:
    count, samples = int(data.get("NumberOfFrames") or 1), int(data.get("SamplesPerPixel") or 1)
    shape = (count, *frame_shape(data, samples))
    if not data.file_meta.get("TransferSyntaxUID"):
        # Old files have no preamble, and pydicom has seen how they are written.
        is_little = data.original_encoding[1]
        syntax = uid.ImplicitVRLittleEndian if is_little else uid.ExplicitVRBigEndian
        data.file_meta.TransferSyntaxUID = syntax
    syntax = data.file_meta.TransferSyntaxUID
    if syntax in (*uid.UncompressedTransferSyntaxes, uid.RLELossless):
        return np.asarray(pixel_array(data)).reshape(-1, *shape[1:])
    packed = generate_frames(data.PixelData, number_of_frames=count)
    frames = np.stack([_decoded(frame, syntax, data) for frame in packed]).reshape(shape)
    kind = "i" if data.get("PixelRepresentation") else "u"
    frames = frames.astype(f"{kind}{max(data.BitsAllocated // 8, frames.itemsize)}")
    # This drops the bits above those that are stored, and carries a sign up through them.
    spare = 8 * frames.itemsize - data.BitsStored
    return np.asarray((frames << spare) >> spare)


def _decoded(frame: bytes, syntax: Any, data: Any) -> Array:
    space = str(data.get("PhotometricInterpretation"))
    if syntax in uid.JPEG2000TransferSyntaxes:
        pixels = imagecodecs.jpeg2k_decode(frame)
    elif syntax in uid.JPEGLSTransferSyntaxes:
        pixels = imagecodecs.jpegls_decode(frame)
    elif syntax not in uid.JPEGTransferSyntaxes:
        raise FileError("its pixels are a video, or are compressed in a way that is not read.")
    elif space == "RGB" and b"JFIF" not in frame[:16]:
        # Left to guess, the decoder would take these samples for YCbCr.
        return np.asarray(imagecodecs.jpeg8_decode(frame, colorspace="RGB", outcolorspace="RGB"))
    else:
        return np.asarray(imagecodecs.jpeg_decode(frame))
    is_ycbcr = space.startswith("YBR_FULL")
    return np.asarray(convert_color_space(pixels, "YBR_FULL", "RGB") if is_ycbcr else pixels)
