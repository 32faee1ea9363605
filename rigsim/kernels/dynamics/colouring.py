"""Seating a group's bodies, and colouring its constraints into batches of eight.

A constraint takes the first colour that none of its dynamic bodies has yet, and that does not hold
a whole batch of its own cluster's joints. That depends only on its own island, so the order in which
a body meets its constraints, and hence its bits, is the same in any group, in any lane and on any thread.
"""

from __future__ import annotations

from typing import Any

from rigsim.kernels.data.arrays import Arrays
from rigsim.kernels.data.tables import DYNAMIC
from rigsim.kernels.dynamics.constraint import LINKS, WORDS
from rigsim.kernels.jit.decorators import lowest_bit, scalar_kernel
from rigsim.kernels.lanes.core import WIDTH

COLOURS = 62
"""As many as a mask holds. A body with more constraints counts on from there."""
KIND, ROW, LINK = range(3)
"""The columns of `batches`."""
_COUNTED = 15
"""The colours whose joints are counted, in four bits each: the highest is set at eight."""
_COUNT, _LINK, _FRONT, _BACK = range(4)


@scalar_kernel
def seat_bodies(w: Arrays, number: int) -> None:
    """Give a cluster's bodies rows in this worker's arrays, unless they have them."""
    seat, cluster, tally = w.seats[number], w.clusters[number], w.tally[0]
    if seat.taken:
        return
    seat.taken, seat.body, seat.placed = 1, tally.bodies - cluster.first_body, -1
    w.seated[tally.seated] = number
    tally.seated += 1
    for body in range(cluster.first_body, cluster.last_body):
        member = w.members[tally.bodies]
        member.body, member.target, member.home = body, tally.bodies if cluster.motion == DYNAMIC else 0, -1
        tally.bodies += 1


@scalar_kernel
def _row_of(w: Arrays, body: int) -> int:
    return w.seats[w.body_links[body].cluster].body + body


@scalar_kernel
def add_item(w: Arrays, kind: int, record: int, body_a: int, body_b: int, hint: int) -> Any:
    item = w.items[w.tally[0].items]
    w.tally[0].items += 1
    item.kind, item.record, item.hint, item.owner = kind, record, hint, 0
    item.body_a, item.body_b, item.first_more, item.last_more = _row_of(w, body_a), _row_of(w, body_b), 0, 0
    return item


@scalar_kernel
def _take(w: Arrays, body: int, colour: int) -> None:
    if colour < COLOURS:
        w.colours[body, 0] |= 1 << int(colour)
    else:
        w.colours[body, 1] = colour - COLOURS + 1


@scalar_kernel
def _colour(w: Arrays) -> int:
    """Give each item a bucket, one to a colour and kind, and return how many buckets there may be."""
    buckets = owner = counts = full = 0
    for place in range(w.tally[0].items):
        item = w.items[place]
        if item.owner != owner:
            owner, counts, full = item.owner, 0, 0
        a, b = w.members[item.body_a].target, w.members[item.body_b].target
        taken, beyond = w.colours[a, 0] | w.colours[b, 0], max(w.colours[a, 1], w.colours[b, 1])
        for more in range(item.first_more, item.last_more):
            other = w.members[_row_of(w, w.more_bodies[more])].target
            taken, beyond = taken | w.colours[other, 0], max(beyond, w.colours[other, 1])
        colour = lowest_bit(~(taken | full))
        colour += beyond if colour == COLOURS else 0
        if owner and colour < _COUNTED:
            counts += 1 << 4 * colour
            full |= (counts >> 4 * colour + 3 & 1) << colour
        _take(w, a, colour)
        _take(w, b, colour)
        for more in range(item.first_more, item.last_more):
            _take(w, w.members[_row_of(w, w.more_bodies[more])].target, colour)
        w.colours[0, 0] = w.colours[0, 1] = 0
        item.bucket = colour * len(w.kinds) + item.kind
        w.buckets[item.bucket, _COUNT] += 1
        buckets = max(buckets, item.bucket + 1)
    return buckets


@scalar_kernel
def schedule_items(w: Arrays) -> None:
    """Turn the waiting items into batches, after those that the group already has."""
    tally = w.tally[0]
    buckets = _colour(w)
    for bucket in range(buckets):
        count, kind = w.buckets[bucket, _COUNT], bucket % len(w.kinds)
        w.buckets[bucket, _LINK], w.buckets[bucket, _FRONT], w.buckets[bucket, _BACK] = tally.links, 0, count
        for _ in range(0, count, WIDTH):
            w.batches[tally.batches, KIND], w.batches[tally.batches, ROW] = kind, tally.pool
            w.batches[tally.batches, LINK] = tally.links
            tally.batches += 1
            tally.pool += w.kinds[kind, WORDS]
            tally.links += w.kinds[kind, LINKS]
    for place in range(tally.items):
        item = w.items[place]
        w.buckets[item.bucket, _BACK] -= 1 - item.hint
        seat = w.buckets[item.bucket, _FRONT if item.hint else _BACK]
        w.buckets[item.bucket, _FRONT] += item.hint
        link, lane = w.buckets[item.bucket, _LINK] + (seat >> 3) * w.kinds[item.kind, LINKS], seat & 7
        a, b = w.members[item.body_a].target, w.members[item.body_b].target
        w.links[link, lane] = item.record
        w.links[link + 1, lane], w.links[link + 2, lane] = item.body_a, a
        w.links[link + 3, lane], w.links[link + 4, lane] = item.body_b, b
        w.colours[a, 0] = w.colours[a, 1] = w.colours[b, 0] = w.colours[b, 1] = 0
        for more in range(item.first_more, item.last_more):
            row, link = _row_of(w, w.more_bodies[more]), link + 2
            target = w.members[row].target
            w.links[link + 3, lane], w.links[link + 4, lane] = row, target
            w.colours[target, 0] = w.colours[target, 1] = 0
    for bucket in range(buckets):
        count = w.buckets[bucket, _COUNT]
        if count % WIDTH:
            rows = w.kinds[bucket % len(w.kinds), LINKS]
            last = w.buckets[bucket, _LINK] + count // WIDTH * rows
            for link in range(last, last + rows):
                for lane in range(count % WIDTH, WIDTH):
                    w.links[link, lane] = w.links[link, 0]
        w.buckets[bucket, _COUNT] = 0
    tally.items = 0
