"""From a file's keypoints to poses on the run's images, and the skeleton that both files share."""

from collections.abc import Sequence

import numpy as np

from workbench.core import limits
from workbench.core.errors import InputError
from workbench.core.keypoints import COCO_SKELETON, FILLED_SHARE, Keypoints, Skeleton, mirror_of
from workbench.core.notes import Note
from workbench.core.remedies import OptionValue, remedy
from workbench.readers.detection.box_file import BoxFile
from workbench.readers.detection.joining.pairing import PlacedBoxes
from workbench.readers.detection.written_shapes import WrittenPoses, WrittenSkeleton
from workbench.utils.arrays import Ints, first_place


def skeleton_for(truth: BoxFile, sigmas: Sequence[float] | None) -> tuple[Skeleton, list[Note]]:
    """Returns the truth's skeleton. Its sigmas are the given ones, or else the file's, COCO's, or 1/K each."""
    assert truth.shapes.poses is not None
    poses = truth.shapes.poses()
    written, count = poses.skeleton, point_count(poses)
    if count > limits.KEYPOINTS:
        raise InputError(f"{truth.path.name}: {count:,} keypoints are past the limit of {limits.KEYPOINTS:,}.")
    is_coco = count == len(COCO_SKELETON.names)
    numbered = tuple(f"point {number}" for number in range(1, count + 1))
    names = written.names if len(written.names) == count else COCO_SKELETON.names if is_coco else numbered
    links = tuple(link for link in written.links if min(link) >= 0 and max(link) < count)
    mirror = written.mirror if sorted(written.mirror) == list(range(count)) else mirror_of(names)
    # Seventeen points with other twins than a person's, such as an animal's, need other sigmas too.
    is_person = is_coco and mirror == COCO_SKELETON.mirror
    notes, given = [], tuple(sigmas or written.sigmas)
    advice = remedy("Give one for each point with ", OptionValue("sigmas"), ".")
    if given and (len(given) != count or min(given) <= 0):
        source = "given" if sigmas else "in data.yaml"
        cause = f"{truth.path.name} has {count} keypoints, which need {count} positive sigmas"
        raise InputError(f"{cause}, and {len(given)} are {source}.", advice)
    if not given and not is_coco:
        message = f"No sigmas are known for these {count} keypoints, so each is 1/{count}, as in Ultralytics."
        verdict = "lenient" if 1 / count > np.mean(COCO_SKELETON.sigmas) else "strict"
        message += f" Beside COCO's, which run from 0.025 to 0.107, that is {verdict}."
        notes.append(Note("sigmas-default", message, remedies=(advice,)))
    elif not given and not is_person:
        message = "The 17 keypoints are scored with the sigmas of COCO's people, though their names are others."
        notes.append(Note("sigmas-default", message, remedies=(advice,)))
    default = COCO_SKELETON.sigmas if is_coco else (1 / count,) * count
    # Ultralytics takes COCO's sigmas only for points that have three numbers each.
    of_ultralytics = (1 / count,) * count if not given and poses.numbers.shape[1] == 2 * count else ()
    links = links or (COCO_SKELETON.links if is_person else ())
    return Skeleton(names, given or default, links, mirror, of_ultralytics), notes


def point_count(poses: WrittenPoses) -> int:
    numbers, stated = poses.numbers, poses.skeleton.count
    length = numbers.shape[1]
    if length in (2 * stated, 3 * stated):
        return stated
    has_flags = length % 3 == 0 and np.isin(np.nan_to_num(numbers[:, 2::3]), (0, 1, 2)).all()
    return max(length // (3 if has_flags or length % 2 else 2), 1)


def read_poses(boxes: PlacedBoxes, rows: Ints, skeleton: Skeleton, *, is_truth: bool) -> Keypoints:
    """Returns the poses of those rows. Raises `InputError` if they do not fit the skeleton."""
    file, count, xywh = boxes.file, len(skeleton.names), boxes.xywh(rows)
    poses = file.shapes.poses() if file.shapes.poses else WrittenPoses(np.empty((0, 3 * count)), WrittenSkeleton())
    if (length := poses.numbers.shape[1]) not in (2 * count, 3 * count):
        raise InputError(
            f"{file.path.name} has {length:,} numbers for each pose, but the truth's {count} keypoints need "
            f"{2 * count} or {3 * count}. Check that the files belong together."
        )
    numbers = poses.numbers[rows].reshape(len(rows), count, length // count)
    is_absent = np.isnan(poses.numbers[rows, 0])
    is_unsound = ~(abs(numbers) < limits.MAGNITUDE).all(axis=(1, 2)) & ~(is_absent & is_truth)
    if (faulty := first_place(np.asarray(is_unsound), True)) is not None:
        cause = "it has no keypoints, though others have" if is_absent[faulty] else "a keypoint is not finite"
        raise InputError(f"{file.path.name}, pose {rows[faulty] + 1}: {cause}. Correct it, or remove it.")
    points = np.nan_to_num(numbers[..., :2])
    if file.in_fractions:
        points = points * boxes.sizes[boxes.image[rows], None]
    box_area = abs(xywh[:, 2] * xywh[:, 3])
    if not is_truth:
        return Keypoints(
            skeleton, points, np.ones(points.shape[:2], dtype=bool), xywh, box_area, np.zeros(len(rows), dtype=bool)
        )
    is_labelled = numbers[..., 2] > 0 if length == 3 * count else numbers.min(axis=2) >= 0
    area = np.full(len(rows), np.nan) if file.area is None else abs(file.area[rows])
    without_points = is_labelled.sum(axis=1) == 0
    if poses.stated_empty is not None:
        without_points |= poses.stated_empty[rows]
    scale = np.where(np.isnan(area), FILLED_SHARE * box_area, area)
    return Keypoints(skeleton, points, is_labelled, xywh, scale, without_points)
