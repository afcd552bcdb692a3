"""What a simulated student does, in this app and in the baseline, and the answers to expect."""

import json
from collections.abc import Awaitable, Callable
from random import Random

import numpy as np

from benchmarks.harness import ROOT
from benchmarks.load.client import Tab
from knn_core import load_mnist
from knn_core.plane.scene import Recipe, make_scene
from knn_explorer.plane.settings import DATA

PAGES = ("neighbors", "neighbors", "mnist", "choose_k", "draw")
ACTIONS_A_PAGE = 8

# A link sets every setting, so each page opens the same, whatever the student did before.
_QUERY = "v=2&k=5&data=moons&n=100&noise=0.2&seed=0"
_SCENE = make_scene(Recipe("moons", n=100, noise=0.2, seed=0))
_TRUTH = load_mnist()[1][1]
_CORRECT = json.loads((ROOT / "tests" / "mnist-correct-by-k.json").read_text())["euclidean"]
_TURN = np.linspace(0, 2 * np.pi, 40)
_DRAWINGS = {
    0: np.column_stack([40 + 28 * np.cos(_TURN), 50 + 48 * np.sin(_TURN)]),
    1: np.array([(45, 0), (40, 100)]),
    7: np.array([(5, 0), (70, 0), (30, 100)]),
}


class Student:
    """Goes from page to page. Each action is one request, and its answer is checked."""

    def __init__(self, tab: Tab, seed: int) -> None:
        self.tab, self.random = tab, Random(seed)
        self.page, self.k, self.left = "", 5, 0

    async def act(self) -> None:
        """Use a control, or now and then open another page."""
        self.left -= 1
        if self.left >= 0:
            action: Callable[[], Awaitable[None]] = getattr(self, self.page)
            return await action()
        self.left = self.random.randint(ACTIONS_A_PAGE // 2, ACTIONS_A_PAGE * 3 // 2)
        self.page, self.k = self.random.choice([p for p in PAGES if p != self.page]), 5
        return await self.tab.open(f"{self.page}?{_QUERY}")

    async def neighbors(self) -> None:
        if self.random.random() < 0.25:
            self.k = self.random.randint(1, 30)
            return await self.tab.slide("control-k", self.k)
        return await self.ask_about([self.random.uniform(-3, 3), self.random.uniform(-2, 2)])

    async def ask_about(self, query: list[float]) -> None:
        nearest = np.linalg.norm(_SCENE.points - query, axis=1).argsort()[: self.k]
        _expect(await self.click(query), "AB"[np.bincount(_SCENE.labels[nearest]).argmax()])

    async def click(self, query: list[float]) -> str:
        await self.tab.tell("plane", query=query, backdrop=self.tab.payloads["plane"]["backdropId"])
        return str(self.tab.payloads["verdict"]["prediction"])

    async def mnist(self) -> None:
        self.k = self.random.randint(1, 50)
        await self.tab.slide("control-k", self.k)
        _expect(f"{_CORRECT[self.k - 1]:,} of 10,000" in self.tab.says(), True)

    async def choose_k(self) -> None:
        data = self.random.choice(["moons", "blobs", "circles"])
        await self.tab.set("control-data", string_value=DATA.options[data])

    async def draw(self) -> None:
        digit = self.random.choice(list(_DRAWINGS))
        stroke = _DRAWINGS[digit] * self.random.uniform(1, 2) + self.random.uniform(0, 70)
        await self.tab.tell("sketchpad", strokes=[stroke.round().tolist()])
        _expect(self.tab.payloads["verdict"]["prediction"], str(digit))


class Dragger(Student):
    """Drags the query point around a circle. A browser sends each position as the last returns."""

    async def act(self) -> None:
        if not self.page:
            self.page = "neighbors"
            await self.tab.open(f"neighbors?{_QUERY}")
        self.left += 1
        angle = self.left / 20
        await self.ask_about([float(np.cos(angle)), float(np.sin(angle))])


class PlainStudent(Student):
    """The same student in the baseline app."""

    async def click(self, query: list[float]) -> str:
        selection = {"selection": {"points": [{"x": query[0], "y": query[1]}]}}
        await self.tab.set("plane", string_value=json.dumps(selection))
        return self.tab.texts[-1][-1]

    async def choose_k(self) -> None:
        metric = self.random.choice(["Euclidean", "Manhattan", "Chebyshev"])
        await self.tab.set("control-metric", string_value=metric)

    async def draw(self) -> None:
        row = self.random.randrange(30)
        await self.tab.slide("drawing", row)
        _expect(self.tab.texts[-1][-1], str(_TRUTH[row]))


def _expect(found: object, expected: object) -> None:
    if found != expected:
        raise ValueError(f"Wrong answer: {found!r} for {expected!r}")
