"""The names, colours and framing that figures and reports share."""

import numpy as np

from drbench.core.checks import Floats

METHOD_NAMES = {
    "pca": "PCA",
    "isomap": "Isomap",
    "tsne": "t-SNE",
    "umap": "UMAP",
    "pca+isomap": "PCA + Isomap",
    "pca+tsne": "PCA + t-SNE",
    "pca+umap": "PCA + UMAP",
    "sklearn_tsne": "scikit-learn t-SNE",
    "unreduced": "Unreduced",
    "latent": "True coordinates",
}
SCENARIO_NAMES = {
    "gaussian": "Gaussian mixture",
    "student_t": "Student-t mixture",
    "swiss_roll": "Swiss roll",
    "spheres": "Concentric spheres",
}
# A hybrid is a darker shade of its last stage.
METHOD_COLORS = {
    "pca": "#0072B2",
    "isomap": "#E69F00",
    "tsne": "#009E73",
    "umap": "#CC79A7",
    "pca+isomap": "#8F6200",
    "pca+tsne": "#005A41",
    "pca+umap": "#7D3C60",
    "sklearn_tsne": "#56B4E9",
    "unreduced": "#8C8C8C",
    "latent": "#000000",
}
CLASS_COLORS = (
    "#332288",
    "#CC6677",
    "#88CCEE",
    "#999933",
    "#882255",
    "#44AA99",
    "#DDCC77",
    "#AA4499",
    "#117733",
    "#777777",
)


def framed(Z: Floats) -> Floats:
    """A map centred in the square from -1 to 1, with one scale for both axes."""
    centred = Z - (Z.max(axis=0) + Z.min(axis=0)) / 2
    return centred / (np.abs(centred).max() or 1)
