"""Draws close crops of single road signs, as a detector would hand them to a classifier."""

import math
from dataclasses import dataclass
from io import BytesIO
from itertools import product
from random import Random

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from .canvas import WIDTH
from .landscapes import ALPINE, AUTUMN, MEADOW, TOWN, WINTER, Landscape
from .lighting import DAWN, DAY, DUSK, FOG, NIGHT, Lighting, mix, shaded
from .scene import draw_scene
from .scenery import BARK
from .signs import sign_face
from .street_props import STEEL

SIDE = 112
DRAWN_SIDE = 2 * SIDE
LIGHTS = {"day": DAY, "dawn": DAWN, "dusk": DUSK, "night": NIGHT, "fog": FOG}
LIGHT_SHARES = {"day": 0.36, "dawn": 0.16, "dusk": 0.18, "night": 0.16, "fog": 0.14}
CLASS_SHARES = {
    "stop": 0.1,
    "no entry": 0.09,
    "yield": 0.09,
    "speed 30": 0.13,
    "speed 50": 0.13,
    "speed 80": 0.11,
    "warning": 0.1,
    "crossroads": 0.08,
    "turn left": 0.08,
    "turn right": 0.09,
}
HIDDEN_SHARE = 0.35


@dataclass(frozen=True)
class Crop:
    jpeg: bytes
    name: str
    lighting: str
    size: int  # the sign's width in the camera's pixels, before the crop is enlarged
    occlusion: float  # the share of the face that leaves hide


def draw_crops(seed: int, count: int) -> list[Crop]:
    """Each seed has streets of its own, so two sets of crops share no background."""
    random = Random(seed)
    streets: dict[str, list[tuple[Landscape, Image.Image]]] = {light: [] for light in LIGHTS}
    for light, landscape in product(LIGHTS, (TOWN, ALPINE, MEADOW, AUTUMN, WINTER)):
        streets[light].append((landscape, draw_scene(random.getrandbits(32), landscape, LIGHTS[light], 0).picture))
    lights = random.choices(list(LIGHT_SHARES), list(LIGHT_SHARES.values()), k=count)
    names = random.choices(list(CLASS_SHARES), list(CLASS_SHARES.values()), k=count)
    return [
        _crop(random, name, light, *random.choice(streets[light])) for name, light in zip(names, lights, strict=True)
    ]


def _crop(random: Random, name: str, light: str, landscape: Landscape, street: Image.Image) -> Crop:
    lighting, size = LIGHTS[light], round(random.triangular(18, 96, 72))
    depth = 700 / size
    reach, top = random.uniform(110, 190), random.uniform(140, 240)
    left = random.uniform(0, WIDTH - reach)
    picture = street.resize((DRAWN_SIDE,) * 2, Image.Resampling.BICUBIC, (left, top, left + reach, top + reach))
    picture = picture.filter(ImageFilter.GaussianBlur(random.uniform(1, 3)))

    post, face = _signpost(random, name, size)
    picture.paste(_lit(post, lighting, depth, 0.1), mask=post)
    picture.paste(_lit(face, lighting, depth, random.uniform(0.35, 0.85)), mask=face)
    occlusion = 0.0
    if random.random() < HIDDEN_SHARE:
        branch = _branch(random, landscape)
        picture.paste(_lit(branch, lighting, depth, 0.1), mask=branch)
        shown, hidden = (np.asarray(layer.getchannel("A")) > 127 for layer in (face, branch))
        occlusion = float(hidden[shown].mean())

    seen = _through_camera(random, picture, round(size / 0.78), lighting)
    encoded = BytesIO()
    # Chroma subsampling would smear the red rims.
    seen.save(encoded, "JPEG", quality=80, subsampling=0, optimize=True)
    return Crop(encoded.getvalue(), name, light, size, round(occlusion, 2))


def _signpost(random: Random, name: str, size: int) -> tuple[Image.Image, Image.Image]:
    """The post and the face come as two layers, turned and tilted alike."""
    face, post = (Image.new("RGBA", (DRAWN_SIDE,) * 2) for _ in range(2))
    # A crop is off by a pixel or two of the camera, which matters more the smaller the sign is.
    x, y = (DRAWN_SIDE * random.gauss(0.5, 1.5 / size) for _ in range(2))
    width, plate = DRAWN_SIDE * random.uniform(0.72, 0.84), sign_face(name)
    extent = (round(width * random.uniform(0.82, 1)), round(width * plate.height / plate.width))
    face.paste(plate.resize(extent, Image.Resampling.BILINEAR), (round(x - extent[0] / 2), round(y - extent[1] / 2)))
    draw = ImageDraw.Draw(post)
    draw.rectangle((x - 7, y, x + 7, DRAWN_SIDE), STEEL)
    draw.rectangle((x + 2, y, x + 7, DRAWN_SIDE), shaded(STEEL, 0.3))
    # The post slides down its own length, so that it still reaches the edge when tilted.
    tilt = random.gauss(0, 6)
    post = post.rotate(tilt, Image.Resampling.BILINEAR, center=(x, y), translate=(math.sin(math.radians(tilt)) * 9, 9))
    return post, face.rotate(tilt, Image.Resampling.BILINEAR, center=(x, y))


def _branch(random: Random, landscape: Landscape) -> Image.Image:
    """A leafy branch reaches in from one side."""
    layer = Image.new("RGBA", (DRAWN_SIDE,) * 2)
    draw, colour = ImageDraw.Draw(layer), random.choice(landscape.foliage)
    bearing = random.uniform(0.8 * math.pi, 2.2 * math.pi)
    root = DRAWN_SIDE * (0.5 + 0.5j + 0.72 * _towards(bearing))
    for spread in (-0.4, 0.4, 0):
        heading = bearing + math.pi + spread + random.gauss(0, 0.1)
        length = DRAWN_SIDE * random.uniform(0.42, 0.74 - abs(spread) / 4)
        draw.line([_point(root), _point(root + length * _towards(heading))], BARK, 4)
        for step, along in enumerate(np.arange(length, 10, -8)):
            stalk = root + along * _towards(heading)
            leaf = random.uniform(26, 38) * _towards(heading + (-1) ** step * random.uniform(0.4, 1))
            edge = [(share, 0.27 * math.sin(math.pi * share)) for share in np.linspace(0, 1, 8)]
            tone = mix(colour, "#fff6b0", random.uniform(0, 0.25))
            for side, fill in ((1, tone), (-1, shaded(tone, 0.2))):
                draw.polygon([_point(stalk + leaf * complex(share, side * bulge)) for share, bulge in edge], fill)
    return layer


def _towards(angle: float) -> complex:
    return complex(math.cos(angle), math.sin(angle))


def _point(place: complex) -> tuple[float, float]:
    return place.real, place.imag


def _lit(layer: Image.Image, lighting: Lighting, depth: float, glow: float) -> Image.Image:
    darkest, lightest = (lighting.apply(extreme, depth, glow) for extreme in ("#000000", "#ffffff"))
    levels = [np.linspace(low, high, 256).round().astype(int) for low, high in zip(darkest, lightest, strict=True)]
    return layer.convert("RGB").point(np.concatenate(levels).tolist())


def _through_camera(random: Random, picture: Image.Image, side: int, lighting: Lighting) -> Image.Image:
    """The camera adds blur, uneven exposure and grain, and gives a far sign few pixels."""
    picture = picture.filter(ImageFilter.GaussianBlur(3.5 * random.random() ** 5))
    pixels = np.asarray(picture.resize((side, side), Image.Resampling.LANCZOS), dtype=float)
    axis = np.linspace(-1, 1, side)
    exposure = random.uniform(0.88, 1.05) + random.gauss(0, 0.07) * axis + random.gauss(0, 0.07) * axis[:, None]
    grain = np.random.default_rng(random.getrandbits(32)).normal(0, 3.5 if lighting.lamps_on else 1.5, (side, side, 1))
    seen = Image.fromarray((pixels * exposure[..., None] + grain).clip(0, 255).astype(np.uint8))
    return seen.resize((SIDE, SIDE), Image.Resampling.BICUBIC)
