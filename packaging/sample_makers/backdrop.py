"""Everything that lies behind or under the upright things: sky, hills, ground and road."""

import math
from itertools import pairwise
from random import Random

import numpy as np

from .canvas import BACKGROUND, BUILDING, HEIGHT, ROAD, SKY, WIDTH, Canvas
from .landscapes import Landscape
from .lighting import Colour, mix, shaded

ROAD_HALF_WIDTH = 2.5
NEAREST, FARTHEST = 4.0, 400.0
ASPHALT, PAINT = "#515a6e", "#f4f1e6"


def draw_backdrop(canvas: Canvas, random: Random, landscape: Landscape) -> None:
    canvas.label = SKY
    _sky(canvas, random)
    for _ in range(random.randint(3, 5)):
        _cloud(canvas, random)
    canvas.label = BUILDING if landscape.urban else BACKGROUND
    if landscape.urban:
        _skyline(canvas, random, landscape.hills, depth=620, tallest=170)
        _skyline(canvas, random, landscape.hills, depth=300, tallest=100)
    else:
        if landscape.mountainous:
            for peak_x in random.sample(range(-40, WIDTH + 100, 135), 6):
                _mountain(canvas, random, peak_x)
        else:
            _hills(canvas, random, landscape.hills, depth=640, height=88)
        _hills(canvas, random, landscape.hills, depth=290, height=50)
        _hills(canvas, random, mix(landscape.hills, landscape.ground[0], 0.5), depth=160, height=22)
    canvas.label = BACKGROUND
    _ground(canvas, random, landscape)
    _road(canvas, random, landscape)


def _sky(canvas: Canvas, random: Random) -> None:
    lighting, horizon = canvas.lighting, canvas.camera.horizon
    top, middle, bottom = lighting.sky
    for y in range(int(horizon) + 2):
        share = min(2.0, 2.3 * y / horizon)
        colour = mix(top, middle, share) if share < 1 else mix(middle, bottom, share - 1)
        canvas.rectangle((0, y, WIDTH, y + 1), colour)
    if lighting.starry:
        for _ in range(110):
            star, radius = (random.uniform(0, WIDTH), random.uniform(0, horizon)), random.uniform(0.4, 1.1)
            canvas.ellipse(star, (radius, radius), "#ffffff", random.uniform(0.3, 0.9))
    sun = (random.uniform(150, WIDTH - 150), horizon - random.uniform(*lighting.sun_height))
    radius = random.uniform(20, 32)
    canvas.glow(sun, radius * 7, lighting.sun, 0.25 if lighting.starry else 0.65)
    canvas.ellipse(sun, (radius, radius), lighting.sun)


def _cloud(canvas: Canvas, random: Random) -> None:
    x, y = random.uniform(0, WIDTH), random.uniform(50, canvas.camera.horizon - 140)
    size = random.uniform(12, 26)
    colour = mix(canvas.lighting.cloud, canvas.lighting.sky[1], random.uniform(0.05, 0.4))
    canvas.rectangle((x - 3 * size, y - 0.8 * size, x + 3 * size, y), colour, 0.4 * size)
    for offset, bulk in ((-1.5, 0.7), (-0.3, 1.15), (1.2, 0.85)):
        radius = size * bulk * random.uniform(0.85, 1.1)
        canvas.ellipse((x + offset * size, y - radius), (radius * 1.15, radius), colour)
    canvas.rectangle((x - 1.5 * size, y - 0.8 * size, x + 1.2 * size, y), colour)


def _hills(canvas: Canvas, random: Random, colour: Colour, depth: float, height: float) -> None:
    base = canvas.camera.horizon + 4
    xs = np.linspace(0, WIDTH, 120)
    long_wave = np.sin(xs / random.uniform(90, 150) + random.uniform(0, math.tau))
    short_wave = np.sin(xs / random.uniform(42, 65) + random.uniform(0, math.tau))
    ridge = zip(xs, base - height * (1 + 0.38 * long_wave + 0.15 * short_wave), strict=True)
    canvas.polygon([(0, base), *ridge, (WIDTH, base)], canvas.lighting.apply(colour, depth))


def _mountain(canvas: Canvas, random: Random, peak_x: float) -> None:
    height, depth = random.uniform(115, 215), random.uniform(210, 330)
    spread = height * random.uniform(1.1, 1.45)
    peak_y = canvas.camera.horizon - height
    # Corners are shares of the spread and the height, measured from the peak.
    spine = [(0, 0), (0.03, 0.14), (-0.03, 0.27)]
    west_snow = [(-0.1, 0.37), (-0.14, 0.27), (-0.22, 0.35), (-0.27, 0.3)]
    east_snow = [(0.06, 0.38), (0.13, 0.26), (0.22, 0.36), (0.29, 0.29)]
    faces = (
        ("#7187ad", [(0, 0), (-0.27, 0.3), (-0.45, 0.42), (-1, 1), (1, 1)]),
        (shaded("#7187ad", 0.3), [*spine, (0.12, 0.55), (0.05, 1), (1, 1), (0.5, 0.56), (0.29, 0.29)]),
        ("#ffffff", spine + west_snow),
        ("#c6d5ee", spine + east_snow),
    )
    for colour, corners in faces:
        points = [(peak_x + right * spread, peak_y + down * height) for right, down in corners]
        canvas.polygon(points, canvas.lighting.apply(colour, depth, glow=0.15))


def _skyline(canvas: Canvas, random: Random, colour: Colour, depth: float, tallest: float) -> None:
    base, left = canvas.camera.horizon + 4, -10.0
    while left < WIDTH:
        width, top = random.uniform(22, 46), base - tallest * random.uniform(0.35, 1)
        wall = canvas.lighting.apply(shaded(colour, random.uniform(0, 0.25)), depth)
        canvas.rectangle((left, top, left + width, base), wall)
        window = mix(wall, "#ffe2a0", 0.6) if canvas.lighting.lamps_on else mix(wall, "#ffffff", 0.15)
        for y in np.arange(top + 6, base, 9):
            for x in np.arange(left + 4, left + width - 5, 7):
                if random.random() < 0.4:
                    canvas.rectangle((x, y, x + 2.5, y + 3.5), window)
        left += width


def _ground(canvas: Canvas, random: Random, landscape: Landscape) -> None:
    depth = FARTHEST
    while depth > NEAREST:
        y = canvas.camera.project(0, 0, depth)[1]
        colour = canvas.lighting.apply(mix(*landscape.ground, random.random()), min(depth, 130))
        roll = 0 if landscape.urban else (y - canvas.camera.horizon) * 0.14
        xs = np.linspace(0, WIDTH, 50)
        edge = zip(xs, y + roll * np.sin(xs / 120 + random.uniform(0, math.tau)), strict=True)
        canvas.polygon([*edge, (WIDTH, HEIGHT), (0, HEIGHT)], colour)
        depth /= random.uniform(1.3, 1.6)


def _road(canvas: Canvas, random: Random, landscape: Landscape) -> None:
    edge = ROAD_HALF_WIDTH
    _strip(canvas, -edge - 0.35, edge + 0.35, NEAREST, FARTHEST, landscape.verge)
    canvas.label = ROAD
    _strip(canvas, -edge, edge, NEAREST, FARTHEST, ASPHALT)
    for side in (-1, 1):
        _strip(canvas, side * (edge - 0.24), side * (edge - 0.16), NEAREST, FARTHEST, PAINT)
    dashes_from = random.uniform(4, 6)
    if landscape.urban and random.random() < 0.7:
        crossing = random.uniform(7, 9)
        for left in np.arange(-2.0, 2.0, 0.6):
            _strip(canvas, left, left + 0.36, crossing, crossing + 2, PAINT)
        dashes_from = crossing + 3.2
    centre_line = random.choice((PAINT, "#f6cd55"))
    for near in np.arange(dashes_from, 110, 3.6):
        _strip(canvas, -0.055, 0.055, near, near + 1.7, centre_line)


def _strip(canvas: Canvas, left: float, right: float, near: float, far: float, colour: Colour) -> None:
    # Short pieces follow the bend and fade into the haze.
    depths = np.geomspace(near, far, 2 + int(20 * math.log(far / near)))
    for start, end in pairwise(depths):
        corners = [(left, 0, start), (right, 0, start), (right, 0, end), (left, 0, end)]
        canvas.solid(corners, canvas.lighting.apply(colour, start))
