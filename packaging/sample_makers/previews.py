"""Draws the start page's picture of each sample from that sample's own files. Nothing in them is random."""

import json
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image, ImageDraw

from workbench.core.rle import decoded
from workbench.figures.descriptions.palette import LABEL_COLOURS

WIDTH, HEIGHT = 576, 240
# Each colour lies between those of the two themes, and the ground is transparent, so one picture serves both.
BLUE, ORANGE, GREEN, PURPLE, GREY = "#3a8ae0", "#ee8128", "#1fae8c", "#b86fc0", "#8791a1"
BOX_COLOUR, HALO_COLOUR = "#3fe0b0", "#0b0d12"
SCENE, SCENE_TOP, LEAST_SCORE = "road_13.jpg", 125, 0.5
OVERLAID_SCENE = "road_06.jpg"
TILES = {
    **{"stop": "day", "speed 30": "dusk", "turn left": "dawn", "warning": "night", "speed 80": "day"},
    **{"yield": "dusk", "turn right": "day", "no entry": "fog", "speed 50": "dawn", "crossroads": "day"},
}


def write_previews(samples: Path) -> None:
    pictures = {
        "detection": _street(samples / "detection"),
        "masks": _overlaid(samples, _sign_masks(samples / "masks"), (None, BOX_COLOUR), (140, 150, 660)),
        "segmentation": _overlaid(samples, _predicted_labels(samples), (None, *LABEL_COLOURS), (0, 150, 800)),
        "binary": _chart(_score_histograms, samples / "binary"),
        "multiclass": _sign_grid(samples / "multiclass"),
        "multilabel": _chart(_label_scores, samples / "multilabel"),
        "regression": _chart(_predicted_against_true, samples / "regression"),
        "ranking": _chart(_result_lists, samples / "ranking"),
    }
    (samples / "previews").mkdir(exist_ok=True)
    for name, picture in pictures.items():
        if picture.mode == "RGBA":
            picture.save(samples / "previews" / f"{name}.png", optimize=True)
        else:
            picture.save(samples / "previews" / f"{name}.jpg", quality=88, subsampling=0, optimize=True)


def _street(folder: Path) -> Image.Image:
    """One scene is shown with the boxes that the better detector is confident of."""
    images = json.loads((folder / "truth.json").read_text(encoding="utf-8"))["images"]
    image_id = next(image["id"] for image in images if image["file_name"] == SCENE)
    with Image.open(folder / "images" / SCENE) as scene:
        scale = 3 * WIDTH / scene.width
        band = (0, SCENE_TOP, scene.width, SCENE_TOP + 3 * HEIGHT / scale)
        picture = scene.resize((3 * WIDTH, 3 * HEIGHT), Image.Resampling.LANCZOS, band)
    draw = ImageDraw.Draw(picture, "RGBA")
    for found in json.loads((folder / "signs-36.json").read_text(encoding="utf-8")):
        if found["image_id"] == image_id and found["score"] >= LEAST_SCORE:
            left, top, width, height = found["bbox"]
            box = scale * np.array([left, top - SCENE_TOP, left + width, top - SCENE_TOP + height])
            for margin, colour, line in ((18, f"{HALO_COLOUR}70", 19), (15, BOX_COLOUR, 13)):
                draw.rounded_rectangle((box + margin * np.array([-1, -1, 1, 1])).tolist(), margin, None, colour, line)
    return picture.reduce(3)


def _overlaid(
    samples: Path, labels: np.ndarray, colours: tuple[str | None, ...], band: tuple[int, int, int]
) -> Image.Image:
    """The `band` is the left, the top and the right of the part of the scene that is shown."""
    with Image.open(samples / "detection" / "images" / OVERLAID_SCENE) as scene:
        picture = scene.convert("RGB")
    for label, colour in enumerate(colours):
        if colour:
            picture.paste(colour, mask=Image.fromarray(np.uint8(150) * (labels == label)))
    left, top, right = band
    return picture.resize(
        (WIDTH, HEIGHT), Image.Resampling.LANCZOS, (left, top, right, top + (right - left) * HEIGHT / WIDTH)
    )


def _predicted_labels(samples: Path) -> np.ndarray:
    with Image.open((samples / "segmentation" / "texture" / OVERLAID_SCENE).with_suffix(".png")) as labels:
        return np.asarray(labels)


def _sign_masks(folder: Path) -> np.ndarray:
    images = json.loads((folder / "truth.json").read_text(encoding="utf-8"))["images"]
    image = next(image for image in images if image["file_name"] == OVERLAID_SCENE)
    labels = np.zeros((image["height"], image["width"]), dtype=bool)
    for found in json.loads((folder / "sign-masks.json").read_text(encoding="utf-8")):
        if found["image_id"] == image["id"] and found["score"] >= LEAST_SCORE:
            pixels, x, y = decoded(found["segmentation"]["counts"].encode(), image["height"])
            labels[y : y + len(pixels), x : x + pixels.shape[1]] |= pixels
    return labels


def _sign_grid(folder: Path) -> Image.Image:
    """Each tile is the sharpest unhidden sign of its kind in its light."""
    table = pd.read_csv(folder / "signs.csv").query("occlusion == 0")
    picture, across, down = Image.new("RGB", (WIDTH, HEIGHT)), WIDTH / 5, HEIGHT // 2
    for place, (name, light) in enumerate(TILES.items()):
        files = table[(table.y_true == name) & (table.lighting == light)].image.unique()
        with Image.open(max((folder / "signs" / file for file in files), key=_sharpness)) as crop:
            tile = crop.resize((down, down), Image.Resampling.LANCZOS).crop((2, 0, down - 2, down))
        picture.paste(tile, (round(place % 5 * across), place // 5 * down))
    return picture


def _sharpness(path: Path) -> float:
    with Image.open(path) as crop:
        return float(np.square(np.diff(np.asarray(crop.convert("L"), dtype=float))).mean())


def _chart(plot: Callable[[Axes, pd.DataFrame, Path], None], folder: Path) -> Image.Image:
    """The chart is of the sample's first model. At 72 dots to the inch, a point is a pixel."""
    table = pd.read_csv(folder / "predictions.csv")
    figure = Figure((WIDTH / 72, HEIGHT / 72), dpi=72, facecolor="none")
    axes = figure.add_axes((0.07, 0.12, 0.86, 0.76))
    axes.set_axis_off()
    plot(axes, table[table.model == table.model.iloc[0]], folder)
    for artist in axes.get_children():
        artist.set_clip_on(False)
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    return Image.fromarray(np.array(canvas.buffer_rgba()))


def _score_histograms(axes: Axes, table: pd.DataFrame, folder: Path) -> None:
    """One class rises and the other hangs from the axis of scores, with square roots of the counts as heights."""
    edges = np.linspace(0, 1, 25)
    middles = (edges[1:] + edges[:-1]) / 2
    for name, way, colour in (("malignant", 1, ORANGE), ("benign", -1, BLUE)):
        counts = np.histogram(table.prob_malignant[table.y_true == name], edges)[0]
        axes.bar(middles, way * np.sqrt(counts), width=0.033, bottom=way * 0.25, color=colour)
    axes.axvline(0.5, color=GREY, linewidth=2.5, dashes=(3, 2))
    axes.margins(0)


def _label_scores(axes: Axes, table: pd.DataFrame, folder: Path) -> None:
    """Each label has a strip of scores, in colour where the label is true."""
    rows = table[table.split == "test"].head(70)
    lift = 0.2 * np.sin(2.4 * np.arange(len(rows)))
    labels = table.filter(like="true_").columns.str.removeprefix("true_")
    for place, (label, colour) in enumerate(zip(labels, (BLUE, ORANGE, GREEN, PURPLE), strict=True)):
        axes.plot([0, 1], [-place] * 2, color=GREY, alpha=0.13, linewidth=36, solid_capstyle="round", zorder=0)
        for truth, tone, opacity in ((0, GREY, 0.55), (1, colour, 0.9)):
            own = (rows[f"true_{label}"] == truth).to_numpy()
            axes.scatter(rows[f"prob_{label}"][own], lift[own] - place, 90, tone, alpha=opacity, linewidths=0)
    axes.set(xlim=(-0.035, 1.035), ylim=(-3.38, 0.38))


def _predicted_against_true(axes: Axes, table: pd.DataFrame, folder: Path) -> None:
    """The largest tenth of the errors stand out."""
    rows = table[table.split == "test"]
    error = (rows.y_pred - rows.y_true).abs()
    colours = np.where(error > error.quantile(0.9), ORANGE, BLUE)
    axes.scatter(rows.y_true, rows.y_pred, 90, colours, alpha=0.8, linewidths=0)
    ends = [rows.y_true.min(), rows.y_true.max()]
    axes.plot(ends, ends, color=GREY, linewidth=2.5, dashes=(3, 2))
    axes.margins(0.01)


def _result_lists(axes: Axes, table: pd.DataFrame, folder: Path) -> None:
    """Each row holds the first results of a query, in colour where they are relevant."""
    judged = table.merge(pd.read_csv(folder / "judgements.csv"), how="left")
    lists = np.array([each.relevance.notna().to_numpy()[:14] for _, each in judged.groupby("query")])
    best_first = np.argsort(-(lists / np.log2(np.arange(14) + 2)).sum(axis=1), kind="stable")
    for place, relevant in enumerate(lists[best_first[4:50:10]]):
        for rank, is_relevant in enumerate(relevant):
            tone = BLUE if is_relevant else f"{GREY}40"
            axes.scatter(rank, -place, 28**2, tone, marker=_rounded_square(), linewidths=0)
    axes.set(xlim=(-0.4, 13.4), ylim=(-4.45, 0.45))


def _rounded_square() -> np.ndarray:
    turns = np.linspace(0, 2 * np.pi, 97)
    circle = np.column_stack([np.cos(turns), np.sin(turns)])
    return np.sign(circle) * np.abs(circle) ** 0.35
