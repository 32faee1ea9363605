"""The viewer's wait for what happens on the page."""

import signal
import sys
import threading
import time

import pytest

from rigsim.view.event_queue import EventQueue


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_the_wait_ends_even_if_a_signal_is_handled_past_its_end():
    events, before = EventQueue(), signal.signal(signal.SIGALRM, lambda *_: time.sleep(0.2))
    rescue = threading.Timer(20, events.post, [lambda: None])
    rescue.start()
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.05)
        assert not events.deliver(0.1)
    finally:
        rescue.cancel()
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)
