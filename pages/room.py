"""Room: a teacher invites the class, and collects its guesses and digits."""

from knn_explorer.course import classroom
from knn_explorer.ui import controls
from knn_explorer.ui.frame import start_page
from knn_explorer.views.room import digits, invite, joining, results
from knn_explorer.views.room.settings import PAGE, SECTION

start_page(PAGE)
seat = classroom.seat()
if seat is None or not seat.is_teacher:
    joining.show(seat)
elif seat.room is None:
    joining.offer_to_give_up()
else:
    match controls.buttons(SECTION, labelled=False):
        case "invite":
            invite.show(seat.room)
        case "digits":
            digits.show(seat.room)
        case "results":
            results.show(seat.room)
