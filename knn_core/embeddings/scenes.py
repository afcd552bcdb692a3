"""Synthetic photos: a drawn object in a setting that says nothing about what it is."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import cycle, product

import numpy as np
from PIL import Image, ImageDraw

from knn_core.arrays import Floats, Pixels
from knn_core.embeddings.pictures import SQUARE_SIDE

BACKGROUNDS = ("grass", "sand", "brick", "sky", "night", "tiles")
_PAINTS = ("#d62f2f", "#f08a1c", "#f2d027", "#2f6fde", "#9a45c9", "#17b5ad")
_LIGHTS = (0.65, 1.15)  # Dim and bright.
_CANVAS = 2 * SQUARE_SIDE  # Drawn at twice the size and then shrunk, for smooth edges.
_DARK, _GLASS, _WOOD = "#23252b", "#d5ecf7", "#6e4526"


@dataclass(frozen=True)
class Scene:
    """What to draw.

    Attributes:
        light: What every color is multiplied by.
        cover: The share of the object's width that a board hides.
        pose: How far the object is turned, in degrees.
        seed: Decides the object's paint, size and place, and the background's details.
    """

    thing: str
    background: str
    light: float = 1.0
    cover: float = 0.0
    pose: float = 0.0
    seed: int = 0


def sample_scenes(seed: int = 0) -> list[Scene]:
    """Return 60 scenes: each background in two lights, with objects dealt out at random.

    With one of each object in every setting, a held-out scene would be the only one of its kind
    there, and pixels would score below chance.
    """
    rng = np.random.default_rng(seed)
    settings = list(product(BACKGROUNDS, _LIGHTS)) * len(THINGS)
    rng.shuffle(settings)
    scenes = []
    for thing, (background, usual_light) in zip(cycle(THINGS), settings, strict=False):
        light, pose = usual_light + rng.uniform(-0.07, 0.07), rng.uniform(-20, 20)
        scenes.append(Scene(thing, background, light, pose=pose, seed=int(rng.integers(1, 10**6))))
    return scenes


def render(scene: Scene) -> Pixels:
    """Draw a scene, with shape (256, 256, 3)."""
    object_rng, background_rng = np.random.default_rng(scene.seed).spawn(2)
    image = Image.new("RGB", (_CANVAS, _CANVAS))
    draw = ImageDraw.Draw(image)
    _draw_background(draw, scene.background, background_rng)
    radius = _CANVAS * object_rng.uniform(0.27, 0.33)
    center = _CANVAS * object_rng.uniform(0.45, 0.55, 2)
    cos, sin = np.cos(np.radians(scene.pose)), np.sin(np.radians(scene.pose))
    for outline, color in _THINGS[scene.thing](object_rng.choice(_PAINTS)):
        corners = (center + radius * outline @ [[cos, sin], [-sin, cos]]).ravel().tolist()
        draw.polygon(corners, fill=color)
        draw.line(corners + corners[:2], fill=_DARK, width=3)
    if scene.cover:
        right = center[0] + radius
        draw.rectangle((right - 2 * radius * scene.cover, 0, right, _CANVAS), fill="#8b8d92")
    lit = image.reduce(2).point(lambda level: min(255, round(level * scene.light)))
    return np.asarray(lit)


def _draw_background(draw: ImageDraw.ImageDraw, name: str, rng: np.random.Generator) -> None:
    ground, detail = {
        "grass": ("#5c9e45", "#478536"),
        "sand": ("#dcc590", "#c2a970"),
        "brick": ("#a5533c", "#b98570"),
        "sky": ("#8cc4ee", "#b9dbf5"),
        "night": ("#1c2347", "#aab0d0"),
        "tiles": ("#e3e5e8", "#c3c7cd"),
    }[name]
    draw.rectangle((0, 0, _CANVAS, _CANVAS), fill=ground)
    spots = rng.integers(_CANVAS, size=(120, 2)).tolist()
    if name == "grass":
        for x, y in spots:
            draw.line((x, y, x + 4, y - 22), fill=detail, width=3)
    elif name in ("sand", "night"):
        for x, y in spots[:60]:
            draw.ellipse((x, y, x + 4, y + 4), fill=detail)
    elif name == "sky":
        for x, y in spots[:5]:
            draw.ellipse((x - 80, y - 18, x + 80, y + 18), fill=detail)
    else:
        width, height, stagger = (96, 44, 48) if name == "brick" else (110, 110, 0)
        for row, y in enumerate(range(-(spots[0][1] % height), _CANVAS, height)):
            for x in range(-((spots[0][0] + row * stagger) % width), _CANVAS, width):
                draw.rectangle((x, y, x + width, y + height), outline=detail, width=2)


# An object is polygons with their colors, back to front, within -1..1 and with y pointing down.
Parts = list[tuple[Floats, str]]


def _polygon(*numbers: float) -> Floats:
    return np.reshape(numbers, (-1, 2))


def _box(left: float, top: float, right: float, bottom: float) -> Floats:
    return _polygon(left, top, right, top, right, bottom, left, bottom)


def _oval(x: float, y: float, rx: float, ry: float, start: float = 0, stop: float = 360) -> Floats:
    angles = np.radians(np.linspace(start, stop, 32))
    return np.column_stack([x + rx * np.cos(angles), y + ry * np.sin(angles)])


def _car(paint: str) -> Parts:
    cabin = _polygon(-0.62, -0.12, -0.4, -0.52, 0.3, -0.52, 0.58, -0.12)
    body = np.vstack([_polygon(-1, 0.35, -1, -0.05), cabin, _polygon(0.98, 0, 1, 0.35)])
    parts = [
        (body, paint),
        (_polygon(-0.5, -0.12, -0.33, -0.44, -0.08, -0.44, -0.08, -0.12), _GLASS),
        (_polygon(0, -0.12, 0, -0.44, 0.25, -0.44, 0.46, -0.12), _GLASS),
        (_box(0.86, 0.04, 0.98, 0.15), "#fff3b0"),
    ]
    for x in (-0.55, 0.55):
        parts += [(_oval(x, 0.36, 0.23, 0.23), _DARK), (_oval(x, 0.36, 0.11, 0.11), "#c9ccd1")]
    return parts


def _fish(paint: str) -> Parts:
    return [
        (_polygon(-0.45, 0, -1, -0.45, -0.85, 0, -1, 0.45), paint),
        (_polygon(-0.25, -0.3, -0.2, -0.7, 0.4, -0.35), paint),
        (_polygon(-0.1, 0.3, -0.15, 0.65, 0.3, 0.35), paint),
        (_oval(0.18, 0, 0.8, 0.44), paint),
        (_polygon(0.3, 0.05, -0.05, -0.05, -0.02, 0.24), paint),
        (_oval(0.65, -0.1, 0.1, 0.1), "white"),
        (_oval(0.67, -0.1, 0.045, 0.045), _DARK),
    ]


def _flower(paint: str) -> Parts:
    petals = [(_oval(x, y, 0.2, 0.2), paint) for x, y in _oval(0, -0.35, 0.42, 0.42)[:-1:4]]
    return [
        (_box(-0.04, 0, 0.04, 1), "#2c7a33"),
        (_oval(0.3, 0.62, 0.28, 0.11), "#2c7a33"),
        (_oval(-0.3, 0.76, 0.28, 0.11), "#2c7a33"),
        *petals,
        (_oval(0, -0.35, 0.27, 0.27), "#f7e27a"),
    ]


def _house(paint: str) -> Parts:
    return [
        (_box(0.4, -0.85, 0.58, -0.3), _WOOD),
        (_box(-0.72, -0.15, 0.72, 0.85), paint),
        (_polygon(-0.95, -0.12, 0, -0.92, 0.95, -0.12), _WOOD),
        (_box(-0.15, 0.25, 0.15, 0.85), _WOOD),
        (_box(-0.58, 0.08, -0.28, 0.42), _GLASS),
        (_box(0.28, 0.08, 0.58, 0.42), _GLASS),
    ]


def _mug(paint: str) -> Parts:
    handle = np.vstack([_oval(0.4, 0, 0.55, 0.48, -90, 90), _oval(0.4, 0, 0.37, 0.3, 90, -90)])
    body = np.vstack([_polygon(-0.8, -0.6, 0.42, -0.6), _oval(-0.19, 0.6, 0.61, 0.2, 0, 180)])
    return [
        (handle, paint),
        (body, paint),
        (_oval(-0.19, -0.6, 0.61, 0.2), "white"),
        (_oval(-0.19, -0.57, 0.5, 0.13), _WOOD),
    ]


_THINGS: dict[str, Callable[[str], Parts]] = {
    "car": _car,
    "fish": _fish,
    "flower": _flower,
    "house": _house,
    "mug": _mug,
}
THINGS = tuple(_THINGS)
