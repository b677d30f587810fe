"""The nuclei and ct examples beside the same steps in scikit-image."""

import numpy as np
from scipy import ndimage
from skimage import data, filters, io, measure, segmentation, transform

import kernelwire as kw


def test_nuclei_gives_scikit_images_table_in_twelve_nodes():
    example = kw.load("nuclei")
    photo = io.imread(example.document.folder / "data/nuclei.png") / 255
    flat = filters.difference_of_gaussians(photo, 1.5, 12)
    mask = flat > filters.threshold_otsu(flat) / 2
    depth = ndimage.gaussian_filter(ndimage.distance_transform_edt(mask), 1.5)
    markers = measure.label((depth == ndimage.maximum_filter(depth, 9)) & (depth > 0))
    labels = segmentation.clear_border(segmentation.watershed(-depth, markers, mask=mask))
    regions = [r for r in measure.regionprops(labels, photo, spacing=0.65) if r.num_pixels >= 30]
    table = example.run(write=False)["table"]
    assert len(example.document.nodes) <= 12
    np.testing.assert_allclose(table["area"], [region.area for region in regions], 0.02)
    np.testing.assert_allclose(table["centroid"], [region.centroid for region in regions], 0, 0.2)
    np.testing.assert_allclose(table["mean"], [region.intensity_mean for region in regions], 0.01)


def test_ct_rebuilds_the_phantom():
    example = kw.load("ct")
    phantom = kw.load(example.document.folder / "parts/phantom.json").run({"size": 400})["out"]
    assert np.isclose(phantom, data.shepp_logan_phantom(), atol=0.01).mean() > 0.97
    picture = example.run(params={"measured.noise": 0.0}, write=False)["picture"]
    expected = transform.resize(data.shepp_logan_phantom(), picture.shape) / 0.6
    assert abs(picture - expected.clip(0, 1)).mean() < 0.03
