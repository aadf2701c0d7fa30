import cv2
import numpy as np
import pytest

from fallwatch.detection.motion.arrays import despeckled, edge_strength, smoothed


@pytest.mark.parametrize("shape", [(120, 160), (7, 3), (2, 2), (1, 5), (5, 1)])
def test_the_compiled_filters_give_what_opencvs_do(shape):
    grey = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    image, mask = grey.astype(np.float32), grey > 110
    slopes = [cv2.Sobel(image, cv2.CV_32F, dx, 1 - dx, scale=1 / 8) for dx in (0, 1)]
    neighbours = cv2.boxFilter(mask.view(np.uint8), -1, (3, 3), normalize=False)
    assert smoothed(grey) == pytest.approx(cv2.GaussianBlur(image, (3, 3), 0))
    assert edge_strength(image) == pytest.approx(np.hypot(*slopes), abs=1e-4)
    assert (despeckled(mask) == mask & (neighbours >= 5)).all()
