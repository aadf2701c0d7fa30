"""The published feature in plain NumPy, which the tuned kernel is tested and timed against."""

import numpy as np


def motion_projection(frames):
    norms = np.sqrt((np.stack(frames).astype(np.float32) ** 2).sum(axis=-1))  # Eq. 1
    return np.abs(np.diff(norms, axis=0)).max(axis=0)  # Eq. 2 and 3


def strip_histograms(mpm, rows, columns, bins):
    edges = np.linspace(0, 255 * np.sqrt(3), bins + 1).astype(np.float32)
    row_of, column_of = (
        np.arange(side) * count // side for side, count in zip(mpm.shape, (rows, columns), strict=True)
    )
    strips = [mpm[row_of == row] for row in range(rows)] + [mpm[:, column_of == column] for column in range(columns)]
    return np.concatenate([np.histogram(strip, edges)[0] for strip in strips])
