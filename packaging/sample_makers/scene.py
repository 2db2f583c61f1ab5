"""Lays out one road scene, draws it from far to near, and records where its signs are."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from random import Random

import numpy as np
from PIL import Image

from . import scenery, street_props
from .backdrop import ROAD_HALF_WIDTH, draw_backdrop
from .boxes import Box, touches
from .canvas import BACKGROUND, BUILDING, CAR, FIRST_SIGN, HEIGHT, SUPERSAMPLING, VEGETATION, WIDTH, Camera, Canvas, Pen
from .landscapes import Landscape
from .lighting import Lighting
from .signs import SIGN_NAMES, draw_sign

KERB = ROAD_HALF_WIDTH + 0.45
BUILDING_LINE = 7.5
# Depths in metres that give COCO's large, medium and small boxes.
NEAR, MIDDLE, FAR = (5.9, 7.4), (9.0, 20.0), (22.0, 46.0)
HIDDEN_SHARE = 0.3
PLACEMENT_TRIES = 60
LABEL_OF = {
    **dict.fromkeys((scenery.town_house, scenery.cottage), BUILDING),
    **dict.fromkeys((scenery.tree, scenery.shrub), VEGETATION),
    street_props.car: CAR,
}


@dataclass(frozen=True)
class Sign:
    name: str
    box: Box
    is_crowd: bool = False


@dataclass(frozen=True)
class Scene:
    picture: Image.Image
    signs: list[Sign]
    labels: np.ndarray  # each pixel's class; the signs count up from `FIRST_SIGN`


def draw_scene(seed: int, landscape: Landscape, lighting: Lighting, sign_count: int, with_crowd: bool = False) -> Scene:
    random = Random(seed)
    camera = Camera(
        horizon=random.uniform(315, 345),
        vanishing_x=random.uniform(350, 450),
        sideways=random.uniform(-0.4, 0.6),
        bend=random.uniform(-1, 1) * (0.001 if landscape.urban else 0.005),
    )
    canvas = Canvas(camera, lighting)
    draw_backdrop(canvas, random, landscape)
    layout = _Layout(canvas, random, landscape)
    if with_crowd:
        layout.add_sign_rack()
    layout.add_signs(sign_count)
    layout.add_distractors()
    if landscape.urban:
        layout.add_town()
    else:
        layout.add_countryside()
    signs = layout.draw()
    return Scene(canvas.finished(), signs, np.asarray(canvas.labels)[1::SUPERSAMPLING, 1::SUPERSAMPLING])


class _Layout:
    """Nothing is placed so that it hides a sign by accident: every sign in the truth can be seen."""

    def __init__(self, canvas: Canvas, random: Random, landscape: Landscape) -> None:
        self.canvas = canvas
        self.random = random
        self.landscape = landscape
        self.drawings: list[tuple[float, Callable[[], None]]] = []
        self.kept_clear: list[tuple[float, Box]] = []
        self.signposts: list[Box] = []
        self.signs: list[Sign] = []

    def draw(self) -> list[Sign]:
        for _, drawing in sorted(self.drawings, key=lambda entry: -entry[0]):
            self.canvas.label = LABEL_OF.get(drawing.func, BACKGROUND)
            drawing()
        return self.signs

    def add_sign_rack(self) -> None:
        pen = Pen(self.canvas, self.random.choice((-1, 1)) * 5.2, self.random.uniform(33, 37))
        self._reserve(pen, pen.box(-2, 0, 2, 3.2), pen.box(-2, 0, 2, 3.2))
        self.drawings.append((pen.depth, partial(self._draw_sign_rack, pen)))

    def add_signs(self, count: int) -> None:
        random = self.random
        for attempt in range(PLACEMENT_TRIES * count):
            if count == 0:
                return
            depths = NEAR if attempt < 2 else random.choice((MIDDLE, MIDDLE, FAR))
            pen = self._roadside(depths, 0.35)
            width, top = random.uniform(1.05, 1.3), random.uniform(2.5, 3.9)
            heights = [top + 0.5, top - width + 0.42] if count > 1 and random.random() < 0.22 else [top]
            reach = width * 0.55
            faces = pen.box(-reach, heights[-1] - reach, reach, heights[0] + reach)
            whole = pen.box(-reach, 0, reach, heights[0] + reach)
            if self._has_room(faces, whole):
                self._reserve(pen, faces, whole)
                self.drawings.append((pen.depth, partial(self._draw_signpost, pen, heights, width)))
                count -= len(heights)

    def add_distractors(self) -> None:
        random = self.random
        props = (street_props.clock, street_props.balloons, street_props.traffic_light)
        for prop in random.sample(props, random.randint(1, 3) if self.landscape.urban else random.randint(0, 1)):
            for _ in range(PLACEMENT_TRIES):
                pen = self._roadside((9, 26), 0.3)
                head, whole = pen.box(-0.7, 2, 0.7, 3.9), pen.box(-0.7, 0, 0.7, 3.9)
                if self._has_room(head, whole):
                    self._reserve(pen, head, whole)
                    self.drawings.append((pen.depth, partial(prop, pen, random)))
                    break
        for lane in (-1.15, 1.15):
            if random.random() < 0.6:
                pen = Pen(self.canvas, lane, random.uniform(10, 34))
                self._add(pen, (-0.95, 0, 0.95, 1.5), street_props.car, random)
        if not self.landscape.urban and not self.canvas.lighting.starry and random.random() < 0.5:
            pen, altitude = Pen(self.canvas, random.uniform(-25, 25), 60), random.uniform(19, 27)
            self._add(
                pen,
                (-2.3, altitude - 4.5, 2.3, altitude + 2.3),
                street_props.hot_air_balloon,
                random,
                altitude,
            )

    def add_town(self) -> None:
        random = self.random
        for side in (-1, 1):
            depth = random.uniform(8, 12)
            while depth < 110:
                pen, length = Pen(self.canvas, side * BUILDING_LINE, depth), random.uniform(5.5, 9)
                # Everything else stands in front of the building line, so houses go down first.
                self.drawings.append((1000 + depth, partial(scenery.town_house, pen, random, length)))
                depth += length
            for depth in np.arange(random.uniform(11, 15), 80, 12):
                self._add_lamp(Pen(self.canvas, side * (KERB + 0.2), depth))
                self._add_tree(Pen(self.canvas, side * 5.7, depth + 5), random.uniform(3.8, 4.8))

    def add_countryside(self) -> None:
        random, landscape = self.random, self.landscape
        for _ in range(random.randint(1, 2)):
            pen = self._roadside((42, 70), 0.4, setback=8)
            if self._add(pen, (-4, 0, 4.1, 5.7), scenery.cottage, random, landscape):
                self.kept_clear.append((pen.depth, pen.box(-2, 1, 2, 4)))
        for depths, count in (((13, 28), 5), ((28, 60), 12), ((60, 140), 34)):
            for _ in range(count):
                self._add_tree(self._roadside(depths, 0.65, setback=2.5), random.uniform(4, 7))
        for _ in range(10):
            self._add(
                self._roadside((7, 30), 0.5, setback=0.8),
                (-0.7, 0, 0.7, 0.7),
                scenery.shrub,
                random,
                landscape,
            )
        for _ in range(70):
            self._add(self._roadside((6, 20), 0.45), (-0.1, 0, 0.1, 0.2), scenery.grass, random, landscape)
        if self.canvas.lighting.lamps_on:
            side = random.choice((-1, 1))
            for depth in np.arange(random.uniform(11, 15), 80, 12):
                self._add_lamp(Pen(self.canvas, side * KERB, depth))

    def _roadside(self, depths: tuple[float, float], spread: float, setback: float = 0.0) -> Pen:
        depth = self.random.uniform(*depths)
        room = spread * max(0.0, depth - 5)
        if self.landscape.urban:
            room = min(room, BUILDING_LINE - KERB - 1.5)
        across = KERB + setback + self.random.uniform(0, room)
        return Pen(self.canvas, self.random.choice((-1, 1)) * across, depth)

    def _has_room(self, head: Box, whole: Box) -> bool:
        in_frame = head[0] > 6 and head[1] > 24 and head[2] < WIDTH - 6 and head[3] < HEIGHT
        return in_frame and not any(touches(whole, other, margin=7) for other in self.signposts)

    def _reserve(self, pen: Pen, head: Box, whole: Box) -> None:
        self.kept_clear.append((pen.depth, head))
        # Only the pole stands below the head, so a far sign may show under a near one.
        middle = (whole[0] + whole[2]) / 2
        self.signposts += [head, (middle - 0.05 * pen.scale, head[3], middle + 0.05 * pen.scale, whole[3])]

    def _add(self, pen: Pen, extent: Box, drawing: Callable[..., None], *arguments: object) -> bool:
        outline = pen.box(*extent)
        if any(depth > pen.depth and touches(outline, box) for depth, box in self.kept_clear):
            return False
        self.drawings.append((pen.depth, partial(drawing, pen, *arguments)))
        return True

    def _add_tree(self, pen: Pen, height: float) -> None:
        extent = (-0.34 * height, 0, 0.34 * height, 1.02 * height)
        self._add(pen, extent, scenery.tree, self.random, self.landscape, height)

    def _add_lamp(self, pen: Pen) -> None:
        self._add(pen, (-0.1, 0, 0.1, 5.7), street_props.street_lamp)

    def _draw_signpost(self, pen: Pen, heights: list[float], width: float) -> None:
        random = self.random
        street_props.post(pen, heights[0])
        for name, height in zip(random.sample(SIGN_NAMES, len(heights)), heights, strict=True):
            self.canvas.label = FIRST_SIGN + len(self.signs)
            self.signs.append(Sign(name, draw_sign(pen, random, name, (0, height), width)))
        self.canvas.label = VEGETATION
        if pen.depth > NEAR[1] and random.random() < HIDDEN_SHARE:
            self._draw_sapling_before(pen, heights[-1], width)

    def _draw_sapling_before(self, sign_pen: Pen, height: float, width: float) -> None:
        random = self.random
        radius = random.uniform(0.6, 0.8)
        offset = -sign_pen.towards_road * (radius + width * random.uniform(-0.14, 0.12))
        pen = Pen(self.canvas, sign_pen.across + offset, sign_pen.depth)
        centre_height = height - random.uniform(0.1, 0.4)
        outline = pen.box(-radius, 0, radius, centre_height + radius)
        if not any(depth > pen.depth and touches(outline, box) for depth, box in self.kept_clear):
            scenery.leafy_tree(pen, random, centre_height, radius, random.choice(self.landscape.foliage))

    def _draw_sign_rack(self, pen: Pen) -> None:
        """A depot's stock of one kind of sign: too many and too small to box one by one."""
        name = self.random.choice(SIGN_NAMES)
        pen.shadow(2.3)
        for right in (-1.85, 0, 1.85):
            pen.rectangle((right - 0.05, 0, right + 0.05, 3.1), street_props.IRON)
        faces = []
        for up in np.arange(0.7, 3, 0.52):
            self.canvas.label = BACKGROUND
            pen.rectangle((-1.9, up - 0.04, 1.9, up + 0.04), street_props.IRON)
            self.canvas.label = FIRST_SIGN + len(self.signs)
            for right in np.linspace(-1.55, 1.55, 8):
                centre = (right + self.random.gauss(0, 0.04), up + self.random.gauss(0, 0.04))
                faces.append(draw_sign(pen, self.random, name, centre, 0.56))
        edges = np.array(faces)
        self.signs.append(Sign(name, (*edges[:, :2].min(axis=0), *edges[:, 2:].max(axis=0)), is_crowd=True))
