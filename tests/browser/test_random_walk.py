"""Wherever a user wanders, their address and their browser's storage open the same view afresh."""

import json
import os
import random
from contextlib import ExitStack

import pytest

from benchmarks.harness import free_port, serve
from knn_explorer.course import chapters
from knn_explorer.state import links
from knn_explorer.state.pages import PAGES

STEPS = int(os.environ.get("KNN_WALK_STEPS", 100))
OLD_LINKS = [
    "neighbors?v=1&view=quiz&hide=data.k",
    "neighbors?v=1&data=grid&edits=a1.5_2.0_1~e7",
    "choose_k?v=1&view=compare",
    "mnist?v=1&view=check",
    "mnist?v=1&show=mistakes&page=3",
    "limits?v=1&view=same",
]

# All words and values on the page, shadow roots included. The plane's tool is no part of a view.
VIEW = """() => {
  const seen = [];
  const values = ["data-prediction", "data-query", "data-points", "data-bounds", "aria-valuenow",
    "aria-checked", "aria-pressed"];
  const visit = (node) => {
    if (node.nodeType === Node.TEXT_NODE) return node.data.trim() && seen.push(node.data.trim());
    if (node.matches?.("style, [hidden], .toolbar, [aria-live]")) return;
    for (const name of values) if (node.hasAttribute?.(name)) seen.push(node.getAttribute(name));
    if (node.localName === "input") seen.push(node.type === "checkbox" ? node.checked : node.value);
    (node.shadowRoot ?? node).childNodes.forEach(visit);
  };
  visit(document.querySelector("[data-testid=stMainBlockContainer]"));
  return [location.pathname + location.search, ...seen];
}"""
STORAGE = "() => sessionStorage.getItem('knn-explorer') ?? '{}'"


class Walk:
    """Random moves. Each does nothing where the page does not offer it."""

    def __init__(self, app, rng):
        self.app, self.page, self.rng = app, app.page, rng
        self.main = app.page.get_by_test_id("stMainBlockContainer")

    def any_of(self, locator):
        found = locator.filter(visible=True).all()
        return self.rng.choice(found) if found else None

    def click(self, locator):
        if target := self.any_of(locator):
            target.click()

    def tab(self):
        self.click(self.page.locator(".st-key-tabs button"))

    def other_page(self):
        self.app.go(self.rng.choice([page.title for page in PAGES.values() if page.listed]))

    def link(self):
        stop = self.rng.choice(chapters.course())
        of_course = f"{stop.link.page}?{links.as_query({**stop.link.params, 'stop': stop.id})}"
        self.app.open(self.rng.choice([of_course, self.rng.choice(OLD_LINKS)]))

    def lesson(self):
        self.click(self.page.get_by_test_id("knn-lesson").locator("button:enabled"))

    def slider(self, within=None):
        if slider := self.any_of((within or self.main).get_by_role("slider")):
            for _ in range(self.rng.randint(1, 3)):
                slider.press(self.rng.choice(["ArrowRight", "ArrowRight", "ArrowLeft"]))

    def option(self):
        if box := self.any_of(self.main.get_by_role("combobox", disabled=False)):
            box.click()
            self.page.get_by_role("option").first.wait_for()
            self.click(self.page.get_by_role("option").filter(has_not_text="Fashion"))

    def switch(self):
        self.click(self.main.get_by_test_id("stCheckbox").locator("label"))

    def under_more(self):
        if more := self.any_of(self.page.locator(".st-key-more button")):
            more.click()
            self.app.settle()
            self.slider(self.page.get_by_test_id("stPopoverBody"))
            self.app.settle().page.keyboard.press("Escape")

    def tool(self):
        self.click(self.main.get_by_role("group", name="Tools").locator("button:enabled"))
        self.app.settle()
        self.point()

    def point(self):
        if surface := self.any_of(self.main.locator("[role=application], svg.pad")):
            surface.scroll_into_view_if_needed()
            box = surface.bounding_box()
            x, y = (self.rng.uniform(0.25, 0.6) for _ in range(2))
            start = box["x"] + x * box["width"], box["y"] + y * box["height"]
            self.app.drag(start, (start[0] + 8, start[1] + 60))
        else:
            self.click(self.main.locator("[data-index]"))

    def reload(self):
        self.app.reload()

    def back(self):
        if self.page.evaluate("navigation.canGoBack"):
            self.app.back()

    def forward(self):
        if self.page.evaluate("navigation.canGoForward"):
            self.app.forward()

    def moves(self):
        often = [self.tab, self.other_page, self.slider, self.point, self.back]
        rarely = [self.link, self.lesson, self.option, self.switch, self.under_more, self.tool]
        return [*often, *often, *rarely, self.reload, self.forward]


def opened_afresh(twin, app):
    """Open an app's address in a new session that has only a copy of its storage."""
    stored = json.dumps(app.page.evaluate(STORAGE))
    twin.page.goto(f"{app.url}/_stcore/health")
    twin.page.evaluate(f"sessionStorage.setItem('knn-explorer', {stored})")
    return twin.open(app.page.evaluate("location.href"))


@pytest.mark.parametrize("seed", [1, 2])
def test_the_address_and_the_storage_are_the_view(new_app, seed):
    rng, port = random.Random(seed), free_port()
    with ExitStack() as running:
        url = running.enter_context(serve(port=port)).url
        app, twin = new_app(url).open("neighbors"), new_app(url)
        walk, taken = Walk(app, rng), []
        for step in range(STEPS):
            if step == STEPS // 2:
                before = app.page.evaluate("knnTab.session")
                running.close()
                running.enter_context(serve(port=port))
                app.page.wait_for_function(
                    "old => ![old, null].includes(knnTab.session)", arg=before
                )
                taken.append("restart")
            else:
                move = rng.choice(walk.moves())
                taken.append(move.__name__)
                move()
            app.settle()
            opened_afresh(twin, app)
            for _ in range(20):  # A picture may still be loading.
                if app.page.evaluate(VIEW) == twin.page.evaluate(VIEW):
                    break
                twin.settle()
            assert app.page.evaluate(VIEW) == twin.page.evaluate(VIEW), (step, taken[-6:])
