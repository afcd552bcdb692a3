import gc
import threading
import time

import pytest

from knn_explorer.server.turns import Line

NEVER = 600  # Seconds.


def test_turns_come_in_order_and_one_at_a_time():
    line, events, threads = Line(NEVER), [], []

    def run(number):
        with line.turn():
            events.append(number)
            time.sleep(0.001)
            events.append(number)

    with line.turn():
        for number in range(20):
            last = line._last
            threads.append(threading.Thread(target=run, args=(number,)))
            threads[-1].start()
            while line._last is last:
                time.sleep(0)
        assert not events
    for thread in threads:
        thread.join()
    assert events == sorted([*range(20)] * 2)


def test_a_slow_run_does_not_hold_up_the_next():
    line, ran = Line(0.01), threading.Event()
    with line.turn():
        threading.Thread(target=line.turn()(ran.set)).start()
        assert ran.wait(30)


def test_a_run_waits_neither_for_itself_nor_for_one_that_failed():
    line, ran = Line(NEVER), threading.Event()

    def fail_and_go_on():
        with pytest.raises(ZeroDivisionError), line.turn(), line.turn():
            raise ZeroDivisionError
        with line.turn():
            ran.set()

    threading.Thread(target=fail_and_go_on, daemon=True).start()
    assert ran.wait(30)


def test_a_run_defines_no_classes_for_the_collector(view):
    page = view("neighbors").slide("k", 3)
    gc.collect()
    gc.disable()
    try:
        before = len(dict.__subclasses__())
        page.slide("k", 4)
        assert len(dict.__subclasses__()) == before
    finally:
        gc.enable()


def test_only_the_keeper_carries_source(view):
    mounted = [element.proto for element in view("mnist").app.get("bidi_component")]
    large = [each.component_name for each in mounted if len(each.js_content) > 500]
    assert len(mounted) > 5
    assert large == ["knn_keeper"]
