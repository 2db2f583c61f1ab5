"""How far AP runs high on few objects, as the bootstrap's halves show it.

The envelope keeps the lucky peaks of a class's precision. That closes a share of the gap between the class's AP and 1,
and unlike chance it does not average out over classes. A half has fewer objects than the whole, so its AP runs higher
still, and that excess tells how much luck there is in the whole.
"""

from dataclasses import dataclass

import numpy as np

from workbench.utils.arrays import Floats

# An envelope's bias falls as this power of the number of objects. So the whole's is 1.7 times the excess of its halves
# where classes are large, and more where they are too small to be halved.
_POWER = -2 / 3
# A few halves of one class may have to speak for many classes of a single object, and can then say anything.
_MOST_STRETCH = 2.0


@dataclass(frozen=True, eq=False)
class ClassAps:
    """Each class's AP, which is NaN without objects, and its number of objects. The classes are the last axis."""

    ap: Floats
    objects: Floats

    @property
    def rarity(self) -> Floats:
        """What each AP's bias is proportional to. It is 0 where the AP is undefined."""
        return np.where(np.isnan(self.ap), 0.0, self.objects.clip(1) ** _POWER)


def gap_stretches(whole: ClassAps, halves: ClassAps) -> tuple[float, Floats]:
    """Returns how many times further from 1 the mean AP would lie on unlimited images, and the same for each class.

    Both are from 1 to 2. The classes share one estimate of the luck, since each alone would give a poor one.
    """
    added_rarity = halves.rarity - whole.rarity
    has_shrunk = added_rarity > 0
    is_defined = ~np.isnan(whole.ap)
    if not has_shrunk.any() or (whole.ap[is_defined] >= 1).all():
        return 1.0, np.ones(len(whole.ap))
    excess = halves.ap - whole.ap
    bias_per_rarity = excess[has_shrunk].sum() / added_rarity[has_shrunk].sum()
    gap = 1 - whole.ap[is_defined].mean()
    stretches = 1 + bias_per_rarity * whole.rarity / gap
    of_the_mean = stretches[is_defined].mean()
    return float(of_the_mean.clip(1, _MOST_STRETCH)), stretches.clip(1, _MOST_STRETCH)
