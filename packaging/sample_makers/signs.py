"""The faces of the road signs."""

import math
from functools import cache
from pathlib import Path
from random import Random

import matplotlib
from PIL import Image, ImageDraw, ImageFont

from .boxes import Box
from .canvas import SUPERSAMPLING, Pen, Point
from .lighting import mix

SIGN_NAMES = ("stop", "no entry", "speed 30", "speed 80", "yield", "warning")

RED, WHITE, BLACK, BLUE = "#dc2730", "#fcfbf7", "#1f232d", "#1763c6"
FONT = Path(matplotlib.get_data_path()) / "fonts" / "ttf" / "DejaVuSans-Bold.ttf"
SIDE = 512
MIDDLE = SIDE // 2


def draw_sign(pen: Pen, random: Random, name: str, centre: Point, width: float) -> Box:
    """Draw a sign a little turned, tilted and faded, and return the box of its whole face."""
    face = sign_face(name)
    pixels = width * pen.scale * SUPERSAMPLING
    size = (round(pixels * random.uniform(0.84, 1.0)), round(pixels * face.height / face.width))
    face = face.resize(size, Image.Resampling.BILINEAR)
    face = face.rotate(random.gauss(0, 3), Image.Resampling.BICUBIC, expand=True)

    fading = 0.3 * random.random() ** 3
    # Signs reflect headlights, so they stay brighter than their surroundings after dark.
    reflection = random.uniform(0.35, 0.85)
    darkest, lightest = (
        pen.canvas.lighting.apply(mix(extreme, "#e8e0d4", fading), pen.depth, reflection)
        for extreme in ("#000000", "#ffffff")
    )
    levels = [
        low + (high - low) * level // 255 for low, high in zip(darkest, lightest, strict=True) for level in range(256)
    ]
    outline = face.getchannel("A")
    x, y = pen.at(*centre)
    left, top = round(x * SUPERSAMPLING - face.width / 2), round(y * SUPERSAMPLING - face.height / 2)
    pen.canvas.image.paste(face.convert("RGB").point(levels), (left, top), outline)
    solid = outline.point(lambda alpha: 255 * (alpha > 127))
    pen.canvas.labels.paste(pen.canvas.label, (left, top), solid)
    edges = solid.getbbox()
    return tuple((edge + origin) / SUPERSAMPLING for edge, origin in zip(edges, (left, top) * 2, strict=True))


@cache
def sign_face(name: str) -> Image.Image:
    face = Image.new("RGBA", (SIDE, SIDE))
    draw = ImageDraw.Draw(face)
    if name == "stop":
        draw.regular_polygon((MIDDLE, MIDDLE, 274), 8, fill=WHITE)
        draw.regular_polygon((MIDDLE, MIDDLE, 254), 8, fill=RED)
        _write(draw, "STOP", MIDDLE, 146, WHITE)
    elif name == "yield":
        _triangle(draw, centre_y=180, pointing=1)
    elif name == "warning":
        _triangle(draw, centre_y=330, pointing=-1)
        _write(draw, "!", 305, 205, BLACK)
    elif name == "crossroads":
        _triangle(draw, centre_y=330, pointing=-1)
        draw.rectangle((MIDDLE - 19, 240, MIDDLE + 19, 396), fill=BLACK)
        draw.rectangle((MIDDLE - 66, 312, MIDDLE + 66, 340), fill=BLACK)
    elif name in ("turn left", "turn right"):
        draw.circle((MIDDLE, MIDDLE), 254, fill=WHITE)
        draw.circle((MIDDLE, MIDDLE), 240, fill=BLUE)
        draw.rectangle((160, 270, 219, 410), fill=WHITE)
        draw.arc((160, 170, 360, 370), 180, 270, fill=WHITE, width=60)
        draw.rectangle((260, 170, 320, 229), fill=WHITE)
        draw.polygon([(305, 115), (420, 200), (305, 285)], fill=WHITE)
        if name == "turn left":
            face = face.transpose(Image.Transpose.FLIP_LEFT_RIGHT)
    else:
        draw.circle((MIDDLE, MIDDLE), 254, fill=WHITE)
        draw.circle((MIDDLE, MIDDLE), 242, fill=RED)
        if name == "no entry":
            draw.rounded_rectangle((76, 210, 436, 302), 10, fill=WHITE)
        else:
            draw.circle((MIDDLE, MIDDLE), 186, fill=WHITE)
            _write(draw, name.removeprefix("speed "), MIDDLE, 214, BLACK)
    return face.crop(face.getbbox())


def _write(draw: ImageDraw.ImageDraw, text: str, centre_y: int, size: int, colour: str) -> None:
    font = ImageFont.truetype(FONT, size, layout_engine=ImageFont.Layout.BASIC)
    draw.text((MIDDLE, centre_y), text, fill=colour, font=font, anchor="mm")


def _triangle(draw: ImageDraw.ImageDraw, centre_y: int, pointing: int) -> None:
    angles = [pointing * math.pi / 2 + turn * math.tau / 3 for turn in range(3)]
    for radius, rounding, colour in ((250, 36, WHITE), (250, 25, RED), (176, 4, WHITE)):
        corners = [(MIDDLE + radius * math.cos(a), centre_y + radius * math.sin(a)) for a in angles]
        draw.polygon(corners, fill=colour)
        draw.line([*corners, corners[0]], fill=colour, width=2 * rounding)
        for corner in corners:
            draw.circle(corner, rounding, fill=colour)
