import re

from playwright.sync_api import expect

from knn_explorer import SITE
from knn_explorer.course.tour import TOUR


def test_every_link_in_the_guide_opens(app):
    guide = (SITE / "docs" / "teaching.md").read_text("utf-8")
    addresses = re.findall(r"\]\(http://localhost:8501/(\S+?)\)", guide)
    assert len(addresses) > 20
    for address in addresses:
        app.open(address)
        expect(app.verdict).to_be_visible()
        assert app.page.get_by_test_id("stAlert").all_inner_texts() == [], address


def test_the_tour_opens_its_views(app):
    app.open()
    for stop in TOUR:
        app.page.get_by_role("link", name=stop.question).click()
        expect(app.verdict).to_be_visible()
        expect(app.settle().page.get_by_test_id("stAlert")).to_have_count(0)
        if stop.params.get("view") == "scale":
            expect(app.slider("Stretch x by")).to_have_value("8")
        app.go("kNN Explorer")
