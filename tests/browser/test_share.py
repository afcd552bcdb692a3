from playwright.sync_api import expect


def test_a_link_and_a_file_reopen_the_view(new_app):
    teacher = new_app().open("neighbors?data=spirals&k=3&seed=5")
    teacher.click_at(1, 1)
    teacher.press("Add")
    teacher.click_at(1.05, 1)
    expect(teacher.plane).to_have_attribute("data-points", "101")
    neighbors = (
        teacher.settle().page.get_by_role("group", name="Neighbors", exact=True).text_content()
    )
    teacher.press("Share")
    teacher.shows("No phone can open this address")
    expect(teacher.page.get_by_alt_text("QR code")).to_have_count(0)
    link = teacher.page.get_by_test_id("stCode").inner_text().strip()
    saved = teacher.download("Save as a file").read_bytes()

    by_link, by_file = new_app().open(link), new_app().open("dimensions")
    by_file.press("Share")
    by_file.upload(saved[:40], "cut.json")
    by_file.shows("cut short")
    by_file.upload(saved, "scene.json")
    for student in by_link, by_file:
        expect(student.page.get_by_role("group", name="Neighbors", exact=True)).to_have_text(
            neighbors
        )
        expect(student.plane).to_have_attribute("data-points", "101")


def test_a_damaged_link_gets_a_notice_and_a_working_page(app):
    app.open("neighbors?data=grid&k=![x](http://localhost/x.png)")
    app.shows("must be a whole number from 1")
    expect(app.page.get_by_test_id("stAlert").locator("img, a")).to_have_count(0)
    app.click_at(1, 1)
    app.predicts("A")
