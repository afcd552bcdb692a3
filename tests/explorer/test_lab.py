import pytest

from knn_core.lessons.homework import TaskName
from knn_explorer.plane import settings as neighbors_page
from knn_explorer.server.uploads import Upload
from knn_explorer.state import links
from knn_explorer.views.lab import hand_in, tasks
from knn_explorer.views.lab.settings import EDITS, PAGE, TASK, K


def answers_to(assignment):
    return "\n".join(assignment.task.names[code] for code in assignment.task.answers).encode()


@pytest.mark.parametrize(
    ("link", "name"),
    [
        ("lab", "knn-task-moons-k5"),
        ("neighbors?view=check&data=xor&n=40&seed=3&k=7&metric=cosine", "xor-n40-seed3-k7"),
        ("neighbors?v=1&view=check&data=grid&k=50", "knn-task-grid-k9"),
        ("neighbors?v=1&view=check&edits=a0.5_0.5_1", "knn-task-moons-edits"),
        ("mnist?v=1&view=check&k=3", "knn-task-mnist-k3"),
    ],
)
def test_a_link_opens_its_task(view, link, name):
    page = view(link)
    assert name in page.text
    assert not page.app.warning


@pytest.mark.parametrize(
    "name", [TaskName("mnist", 3), TaskName("xor", 7, 40, 0.25, 3, 9)], ids=str
)
def test_a_file_that_names_its_task_brings_it_on_screen(new_user, name):
    tasks.switch_to(name)
    data = answers_to(tasks.current())
    for upload in (Upload("1", f"{name}.txt", data), Upload("2", "a", f"{name}\n".encode() + data)):
        new_user()
        hand_in.take(upload)
        assert (tasks.current().name, hand_in.submission().task) == (name, str(name))


@pytest.mark.parametrize(
    ("file_name", "message"),
    [
        ("knn-task-moons-edits12-k5.csv", "were edited"),
        ("knn-task-cakes-k5.csv", "no task called"),
        ("knn-task-grid-k10.csv", "no task called"),
        ("knn-task-xor-depth3-k5.csv", "no task called"),
        ("knn-task-mnist-k5.csv", "none of the labels 0 to 9"),
    ],
)
def test_a_refused_file_changes_nothing(new_user, file_name, message):
    K.set(7)
    EDITS.set(EDITS.parse("e3"))
    before, data = links.params_of(PAGE.settings), answers_to(tasks.current())
    hand_in.take(Upload("1", "good.txt", data))
    hand_in.take(Upload("2", file_name, data))
    assert message in hand_in.refusals()[str(tasks.current().name)]
    assert (links.params_of(PAGE.settings), hand_in.submission().file_name) == (before, "good.txt")


def test_a_nameless_file_is_checked_against_the_last_download_only_if_that_fits_better(new_user):
    on_screen = tasks.current()
    TASK.set("mnist")
    downloaded = tasks.current()
    hand_in._DOWNLOADED.set(str(downloaded.name))
    for assignment in (downloaded, on_screen):
        TASK.set("plane")
        hand_in.take(Upload("1", "out.txt", answers_to(assignment)))
        assert tasks.current().name == assignment.name


def test_the_points_of_neighbors_become_the_task_only_on_request(new_user):
    neighbors_page.EDITS.set(EDITS.parse("e3"))
    assert tasks.current().name == TaskName("moons", 5)
    tasks._copy_from_neighbors()
    name, task, _ = tasks.current()
    assert (name.data, name.noise) == (neighbors_page.DATA.value, neighbors_page.NOISE.value)
    assert len(task.points) == neighbors_page.SIZE.value - 1
