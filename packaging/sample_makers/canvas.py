"""A supersampled picture with a perspective camera, and a pen that draws on it in metres."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageDraw

from .boxes import Box
from .lighting import Colour, Lighting, rgb

WIDTH, HEIGHT = 800, 533
SUPERSAMPLING = 3
FOCAL_LENGTH = 600.0
EYE_HEIGHT = 2.1

SCENE_CLASSES = ("background", "sky", "road", "building", "vegetation", "car", "sign")
BACKGROUND, SKY, ROAD, BUILDING, VEGETATION, CAR, FIRST_SIGN = range(len(SCENE_CLASSES))
Point = tuple[float, float]


@dataclass(frozen=True)
class Camera:
    horizon: float
    vanishing_x: float
    sideways: float  # metres from the middle of the road
    bend: float

    def project(self, across: float, up: float, depth: float) -> Point:
        """The pixel of a point that is `across` metres right of the middle of the road."""
        scale = FOCAL_LENGTH / depth
        offset = across - self.sideways + self.bend * depth**2 / (1 + depth / 90)
        return self.vanishing_x + offset * scale, self.horizon + (EYE_HEIGHT - up) * scale


class Canvas:
    """Takes coordinates in pixels of the finished picture."""

    def __init__(self, camera: Camera, lighting: Lighting) -> None:
        self.camera = camera
        self.lighting = lighting
        self.image = Image.new("RGB", (WIDTH * SUPERSAMPLING, HEIGHT * SUPERSAMPLING))
        self._draw = ImageDraw.Draw(self.image, "RGBA")
        # Whatever is drawn opaque also writes the `label` here. Each sign has a number of its own.
        self.labels, self.label = Image.new("L", self.image.size), 0
        self._mark = ImageDraw.Draw(self.labels)

    def polygon(self, points: Iterable[Point], colour: Colour, opacity: float = 1.0) -> None:
        corners = [(x * SUPERSAMPLING, y * SUPERSAMPLING) for x, y in points]
        self._draw.polygon(corners, fill=(*rgb(colour), round(255 * opacity)))
        if opacity == 1:
            self._mark.polygon(corners, fill=self.label)

    def rectangle(self, box: Box, colour: Colour, radius: float = 0.0) -> None:
        edges = [round(edge * SUPERSAMPLING) for edge in box]
        self._draw.rounded_rectangle(edges, int(radius * SUPERSAMPLING), fill=rgb(colour))
        self._mark.rounded_rectangle(edges, int(radius * SUPERSAMPLING), fill=self.label)

    def ellipse(self, centre: Point, radii: Point, colour: Colour, opacity: float = 1.0) -> None:
        (x, y), (across, up) = centre, radii
        edges = [edge * SUPERSAMPLING for edge in (x - across, y - up, x + across, y + up)]
        self._draw.ellipse(edges, fill=(*rgb(colour), round(255 * opacity)))
        if opacity == 1:
            self._mark.ellipse(edges, fill=self.label)

    def line(self, points: Iterable[Point], width: float, colour: Colour) -> None:
        corners = [(x * SUPERSAMPLING, y * SUPERSAMPLING) for x, y in points]
        self._draw.line(corners, rgb(colour), max(1, round(width * SUPERSAMPLING)), joint="curve")
        self._mark.line(corners, self.label, max(1, round(width * SUPERSAMPLING)), joint="curve")

    def glow(self, centre: Point, radius: float, colour: Colour, strength: float) -> None:
        axis = np.linspace(-1, 1, 96)
        falloff = (1 - np.hypot(axis, axis[:, None])).clip(min=0) ** 2
        side = max(2, round(2 * radius * SUPERSAMPLING))
        mask = Image.fromarray((255 * strength * falloff).astype(np.uint8))
        corner = tuple(round((coordinate - radius) * SUPERSAMPLING) for coordinate in centre)
        self.image.paste(rgb(colour), corner, mask.resize((side, side), Image.Resampling.BILINEAR))

    def solid(self, corners: Iterable[tuple[float, float, float]], colour: Colour) -> None:
        """A polygon whose corners are across, up and depth in metres."""
        self.polygon([self.camera.project(*corner) for corner in corners], colour)

    def finished(self) -> Image.Image:
        return self.image.reduce(SUPERSAMPLING)


class Pen:
    """Draws a flat upright thing in metres, right and up from its foot, in the scene's light."""

    def __init__(self, canvas: Canvas, across: float, depth: float) -> None:
        self.canvas = canvas
        self.across = across
        self.depth = depth
        self.scale = FOCAL_LENGTH / depth
        self.towards_road = -1 if across > 0 else 1

    def at(self, right: float, up: float) -> Point:
        return self.canvas.camera.project(self.across + right, up, self.depth)

    def box(self, left: float, bottom: float, right: float, top: float) -> Box:
        return (*self.at(min(left, right), top), *self.at(max(left, right), bottom))

    def polygon(self, points: Iterable[Point], colour: Colour) -> None:
        self.canvas.polygon([self.at(*point) for point in points], self._lit(colour))

    def rectangle(self, edges: Box, colour: Colour, radius: float = 0.0, glow: float = 0.0) -> None:
        self.canvas.rectangle(self.box(*edges), self._lit(colour, glow), radius * self.scale)

    def disc(self, centre: Point, radius: float, colour: Colour, stretch: float = 1.0, glow: float = 0.0) -> None:
        radii = (radius * self.scale, radius * stretch * self.scale)
        self.canvas.ellipse(self.at(*centre), radii, self._lit(colour, glow))

    def line(self, points: Iterable[Point], width: float, colour: Colour) -> None:
        self.canvas.line([self.at(*point) for point in points], width * self.scale, self._lit(colour))

    def halo(self, centre: Point, radius: float, colour: Colour) -> None:
        if self.canvas.lighting.lamps_on:
            self.canvas.glow(self.at(*centre), radius * self.scale, colour, 0.7)

    def shadow(self, radius: float) -> None:
        radii = (radius * self.scale, radius * self.scale * min(0.25, 1.5 / self.depth))
        opacity = 0.2 * float(np.exp(-self.depth / self.canvas.lighting.visibility))
        self.canvas.ellipse(self.at(0, 0), radii, "#101a38", opacity)

    def _lit(self, colour: Colour, glow: float = 0.0) -> Colour:
        return self.canvas.lighting.apply(colour, self.depth, glow)
