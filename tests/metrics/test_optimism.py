import numpy as np
import pytest

from workbench.metrics.detection.optimism import ClassAps, gap_stretches


def stretches(ap, objects, ap_in_half, objects_in_half):
    whole = ClassAps(np.array(ap, dtype=float), np.array(objects, dtype=float))
    return gap_stretches(whole, ClassAps(np.array([ap_in_half], dtype=float), np.array([objects_in_half], dtype=float)))


def test_a_bias_that_follows_the_envelope_s_law_is_taken_out_exactly():
    """The true AP is 0.4. No half can show the bias of the class with one object, and the last class has none."""
    objects, in_half = np.array([64, 8, 1, np.nan]), np.array([32, 3, 1, np.nan])
    ap, ap_in_half = 0.4 + 0.3 * objects ** (-2 / 3), 0.4 + 0.3 * in_half ** (-2 / 3)
    of_the_mean, by_class = stretches(ap, np.nan_to_num(objects), ap_in_half, np.nan_to_num(in_half))
    assert 1 - of_the_mean * (1 - np.nanmean(ap)) == pytest.approx(0.4)
    assert by_class[2] > by_class[1] > by_class[0] > by_class[3] == 1


@pytest.mark.parametrize(
    ("ap", "objects", "ap_in_half", "objects_in_half", "expected"),
    [
        pytest.param([0.5], [1], [0.9], [1], 1, id="no class can be halved"),
        pytest.param([1], [8], [1], [4], 1, id="perfect"),
        pytest.param([0.5], [8], [0.4], [4], 1, id="the halves run low"),
        pytest.param([np.nan], [0], [np.nan], [0], 1, id="no objects"),
        pytest.param([0.9, 1], [1000, 1], [0.92, 1], [500, 1], 2, id="a large class speaks for a lone object"),
    ],
)
def test_the_stretch_stays_within_its_bounds(ap, objects, ap_in_half, objects_in_half, expected):
    assert stretches(ap, objects, ap_in_half, objects_in_half)[0] == expected
