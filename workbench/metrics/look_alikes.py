"""Which vectors are alike, by their cosine once the mean vector has been taken away."""

import numpy as np

from workbench.utils.arrays import Floats, Ints

_GROUP_SIZE = 30  # on average
_SMALL_GROUP_SIZE = 8


def directions(vectors: Floats) -> Floats:
    """Returns the vectors less their mean, at unit length. What all pictures share says nothing of any."""
    centred: Floats = vectors.astype(np.float32) - vectors.mean(axis=0, dtype=np.float32)
    centred /= np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-12)
    return centred


def most_alike_first(directions: Floats, place: int) -> Ints:
    """Returns that place, and then all the others by their likeness to it."""
    likeness = directions @ directions[place]
    likeness[place] = np.inf
    return np.argsort(-likeness, kind="stable")


def groups_of(directions: Floats, photos: Ints) -> list[Ints]:
    """Returns the places in each group of look-alikes, by Ward's linkage, with the most typical first.

    A group that spans many `photos` leads, since the crops of one photo are alike for no deeper reason.
    """
    from scipy.cluster.hierarchy import fcluster, linkage

    count = len(directions)
    wanted = max(count // _GROUP_SIZE, min(count // _SMALL_GROUP_SIZE, _SMALL_GROUP_SIZE))
    labels = np.zeros(count, dtype=int)
    if wanted > 1:
        squared = (2 - 2 * directions @ directions.T)[~np.tri(count, dtype=bool)]
        labels = fcluster(linkage(np.sqrt(squared.clip(0)), "ward"), wanted, "maxclust")
    groups = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    groups = [own[np.argsort(-directions[own] @ directions[own].mean(axis=0), kind="stable")] for own in groups]
    return sorted(groups, key=lambda own: -len(np.unique(photos[own])))
