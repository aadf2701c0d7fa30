"""The compiled walk from each tree's root to a leaf."""

import numpy as np

from fallwatch.detection.models.forest import LEAF, Indices, Values
from fallwatch.util.kernels import kernel


@kernel()
def find_leaves(
    rows: Values, roots: Indices, feature: Indices, threshold: Values, left: Indices, right: Indices
) -> Indices:
    """All trees take each step together, so that the processor can fetch many nodes at once."""
    leaves = np.empty((len(roots), len(rows)), np.int32)
    for index, row in enumerate(rows):
        nodes, is_walking = roots.copy(), True
        while is_walking:
            is_walking = False
            for tree, node in enumerate(nodes):
                if left[node] != LEAF:
                    nodes[tree] = right[node] + (left[node] - right[node]) * (row[feature[node]] <= threshold[node])
                    is_walking = True
        for tree, node in enumerate(nodes):
            leaves[tree, index] = node
    return leaves
