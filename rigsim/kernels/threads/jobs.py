"""How a crew's threads take a job from their mailboxes, and share its chunks.

The leader never waits for a thread that has not begun: it takes that thread's chunks, and then withdraws the job. So a
thread that is asleep, or has no core, delays nothing.
"""

from __future__ import annotations

from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.jit.atomics import call_on, call_system, observe, swap_if
from rigsim.kernels.jit.decorators import scalar_kernel
from rigsim.kernels.jit.float_mode import RAISED

ENTRY, COUNT, CHUNK, THREADS, YIELD, SERIAL = range(JOB_WORDS := 6)
"""The words of `job`. YIELD is the address of the system's call that gives up the processor."""
STATE, ARRAYS, RESULT = range(3)
MAILBOX_WORDS = 16
"""Each thread's words of `mailboxes`, which are two cache lines, so that no two threads share one."""
_IDLE, _POSTED, _BUSY = range(3)


@scalar_kernel
def _take(w: Arrays, thread: int, chunk: int) -> int:
    """Run a chunk, unless another thread has claimed it."""
    claim, first = observe(w.claims, chunk), chunk * w.job[CHUNK]
    if claim == w.job[SERIAL] or not swap_if(w.claims, chunk, claim, w.job[SERIAL]):
        return 0
    arrays = w.mailboxes[thread * MAILBOX_WORDS + ARRAYS]
    return call_on(w.job[ENTRY], arrays, first, min(first + w.job[CHUNK], w.job[COUNT]))


@scalar_kernel
def _work(w: Arrays, thread: int) -> int:
    """A thread's own chunks come first, as its cache may hold them. Then it steals, from the last back."""
    chunks, result = (w.job[COUNT] + w.job[CHUNK] - 1) // w.job[CHUNK], 0
    for chunk in range(thread, chunks, w.job[THREADS]):
        result |= _take(w, thread, chunk)
    for chunk in range(chunks - 1, -1, -1):
        result |= _take(w, thread, chunk)
    w.mailboxes[thread * MAILBOX_WORDS + RESULT] = result
    return result


@scalar_kernel
def lead(w: Arrays, _: int, __: int) -> int:
    """Post the job, join in, and return the bits of all results once it is done."""
    w.job[SERIAL] += 1
    for box in range(MAILBOX_WORDS, w.job[THREADS] * MAILBOX_WORDS, MAILBOX_WORDS):
        w.mailboxes[box + RESULT] = 0
        swap_if(w.mailboxes, box + STATE, _IDLE, _POSTED)
    result = _work(w, 0)
    for box in range(MAILBOX_WORDS, w.job[THREADS] * MAILBOX_WORDS, MAILBOX_WORDS):
        swap_if(w.mailboxes, box + STATE, _POSTED, _IDLE)
        while observe(w.mailboxes, box + STATE) != _IDLE:
            call_system(w.job[YIELD])
        result |= w.mailboxes[box + RESULT]
    return RAISED if result < 0 else result


@scalar_kernel
def serve(w: Arrays, thread: int, patience: int) -> int:
    """Do jobs until none has come in that many looks."""
    state, give_way, looks = thread * MAILBOX_WORDS + STATE, w.job[YIELD], 0
    while looks < patience:
        if observe(w.mailboxes, state) == _POSTED and swap_if(w.mailboxes, state, _POSTED, _BUSY):
            _work(w, thread)
            swap_if(w.mailboxes, state, _BUSY, _IDLE)
            looks = 0
        else:
            call_system(give_way)
            looks += 1
    return 0
