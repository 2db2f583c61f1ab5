"""Counting the pixels at the edges of a segmentation's classes, which takes a second look at its label images."""

from weakref import WeakKeyDictionary

from workbench.core.images import LabelCoding
from workbench.core.segmentation import SegmentationRun
from workbench.metrics.boundaries import Boundaries, EdgeCounts, edge_counts
from workbench.readers.segmentation.label_images import load_classes
from workbench.utils.parallel import in_parallel
from workbench.utils.progress import Progress

# The runs that filters and corrections make of a run have its codings. A merge makes new ones, as it moves edges.
_counted = WeakKeyDictionary[LabelCoding, dict[object, EdgeCounts]]()


def boundaries_of(run: SegmentationRun, progress: Progress) -> Boundaries:
    """Returns the counts of the run's images. Raises `InputError` if a file is no longer as it was read."""
    label_files, classes = run.dataset.images.label_files, len(run.dataset.classes)
    keys = [tuple((file.path, file.page) for file in files) for files in label_files]
    known = [_counted.setdefault(files[-1].coding, {}) for files in label_files]
    new = [image for image, key in enumerate(keys) if key not in known[image]]

    def count(place: int) -> None:
        progress("Measuring the edges", place / len(new))
        image = new[place]
        known[image][keys[image]] = edge_counts(*load_classes(label_files[image], classes), classes)

    in_parallel(count, range(len(new)), int(run.dataset.images.sizes[new].prod(axis=1).sum()))
    return Boundaries([own[key] for own, key in zip(known, keys, strict=True)], classes)
