"""Random jobs on a model of an IBM i file, and the journal that the system would write for them.

The committed table is kept as a database keeps it, from locks and undo lists. It is never worked
out from the journal, so it shares no reasoning with a replay.
"""

from __future__ import annotations

import random
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any, Iterator, NamedTuple, Optional, Sequence

from support.outfile import START, Entry
from support.replaying import (FAST_DELETE, HARMLESS, OMITTED, TRUNCATE, Row, change_file, entry,
                               restart_journaling)

MEMBERS = ["ACCOUNTS", "OLD", "NEW"]

# A table maps slots to rows. A slot is the RRN, plus this many for each member before its own.
SLOTS = 1000


def member_of(slot: int) -> str:
    return MEMBERS[slot // SLOTS]


class Change(NamedTuple):
    index: int  # of its entry in the journal
    operation: str
    slot: Optional[int]
    old: Optional[Row]
    new: Optional[Row]


class Effect(NamedTuple):
    """A commit, or a change outside any transaction, and the committed table after it."""
    index: int
    time: datetime
    changes: list[Change]
    counts: tuple[int, int, int]
    table: dict[int, Row]


@dataclass
class Work:
    """A transaction; with cycle 0, one change outside any."""
    cycle: int = 0
    locks: set[tuple[str, Any]] = field(default_factory=set)
    undo: list[Change] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    emptied: Optional[dict[int, Row]] = None  # the rows that its clear removed


class System:
    """Runs jobs until the journal has "length" entries, wherever that leaves them.

    The id and the name of a row are each unique in its member. "images" is "both", "after" or
    "minimized". "clears" is the share of the pauses between jobs in which a member is cleared.
    "truncates" lists what may become of a TRUNCATE or fast DELETE in such a pause: "CM", "RB", or
    "alone" for one in no transaction. Only with "doubts" does a rollback to a savepoint follow one.
    """

    def __init__(self, seed: int, length: int, ids: int = 12, clears: float = 0.3,
                 images: str = "both", nulls: bool = True, members: int = 1,
                 truncates: Sequence[str] = (), doubts: bool = False) -> None:
        self.random = random.Random(seed)
        self.ids, self.clears, self.images, self.nulls = ids, clears, images, nulls
        self.members, self.truncates, self.doubts = MEMBERS[:members], truncates, doubts
        self.live: dict[int, Row] = {member * SLOTS + n: (n, f"N{n}", n)
                                     for member in range(members)
                                     for n in range(1, min(ids // 2, 20))}
        self.initial = dict(self.live)
        self.committed = dict(self.live)
        self.locks: set[tuple[str, Any]] = set()
        self.sequence, self.time = 0, START
        self.entries: list[Entry] = []
        self.effects: list[Effect] = []
        self.seen: set[str] = set()

        # The entries from which on the journal no longer shows which rows there are.
        self.doubtful: list[int] = []

        # After each entry, the first that an export would need in order to go on from there.
        self.restarts: list[int] = []
        self.unfinished: list[int] = []

        steps = self._run()
        while len(self.entries) < length:
            next(steps)

    def table_after(self, count: int) -> dict[int, Row]:
        """The committed table once so many entries have been written."""
        done = [effect.table for effect in self.effects if effect.index < count]
        return done[-1] if done else self.initial

    def _write(self, made: Entry, opens: bool = False, closes: Optional[int] = None) -> int:
        index = len(self.entries)
        self.sequence += self.random.choice((1, 1, 1, 4))
        self.time += timedelta(seconds=self.random.choice((0, 0, 1)))
        made.fields.update(joseqn=self.sequence, jotstp=self.time)
        self.entries.append(made)
        self.seen.add(made.kind)
        if opens:
            self.unfinished.append(index)
        if closes is not None:
            self.unfinished.remove(closes)
        self.restarts.append(min([index, *self.unfinished]))
        return index

    def _take_effect(self, work: Work) -> None:
        emptied = work.emptied or {}
        cleared = len(emptied)
        for slot in {*emptied, *(change.slot for change in work.changes if change.slot)}:
            self.committed.pop(slot, None)
            if slot in self.live:
                self.committed[slot] = self.live[slot]
        count = [change.operation for change in work.changes].count
        self.effects.append(Effect(len(self.entries) - 1, self.time, work.changes,
                                   (count("insert"), count("update"), count("delete") + cleared),
                                   dict(self.committed)))

    def _change(self, work: Work, slot: int, new: Optional[Row], undoing: bool) -> Iterator[None]:
        """Writes the entries for one row. Other jobs may run between two, not after the last."""
        old = self.live.pop(slot, None)
        if new:
            self.live[slot] = new
        rrn, fields = slot % SLOTS, {"joccid": work.cycle, "jombr": member_of(slot)}
        has_before = self.images != "after" or work.cycle != 0
        first, image = None, new
        if old and new:
            operation, kind, before = "update", "UR" if undoing else "UP", old
            if self.images == "minimized":
                before, image = (tuple(OMITTED if a == b else value for a, b, value
                                       in zip(old, new, row)) for row in (old, new))
            if has_before:
                first = self._write(entry("BR" if undoing else "UB", rrn, before, **fields),
                                    opens=True)
                yield
        elif new:
            operation, kind = "insert", "UR" if undoing else self.random.choice(("PT", "PX"))
        else:
            operation, kind = "delete", "DR" if undoing else "DL"
            image = old if has_before else None
        index = self._write(entry(kind, rrn, image, **fields), closes=first)
        work.changes.append(Change(index, operation, slot, old, new))

    def _write_all(self, entries: list[Entry]) -> Iterator[None]:
        """As in _change, the step does not end after the last entry."""
        for made in entries[:-1]:
            self._write(made)
            yield
        self._write(entries[-1])

    def _truncate(self, work: Work) -> Iterator[None]:
        subtype = self.random.choice((TRUNCATE, FAST_DELETE))
        yield from self._write_all(change_file(subtype, self.members, joccid=work.cycle))
        work.emptied, self.live = self.live, {}
        work.changes.append(Change(len(self.entries) - 1, "truncate", None, None, None))
        work.undo.append(work.changes[-1])

    def _invent(self, old: Optional[Row]) -> Row:
        pick = self.random.randrange
        name = None if self.nulls and pick(5) == 0 else f"N{pick(2 * self.ids)}"
        amount = None if self.nulls and pick(5) == 0 else pick(-9999999, 9999999)
        if old is None:
            return pick(self.ids), name, amount
        return (pick(self.ids) if pick(5) == 0 else old[0], name if pick(4) == 0 else old[1],
                amount)

    def _statement(self, work: Work) -> Iterator[None]:
        """Changes a row, unless a lock or a duplicate is in the way."""
        member = self.random.randrange(len(self.members))
        slot = member * SLOTS + self.random.randint(1, self.ids)
        old = self.live.get(slot)
        new = None if old and self.random.random() < 0.25 else self._invent(old)
        needs = {("slot", slot)} | {(name, (member, row[i])) for row in (old, new) if row
                                    for i, name in enumerate(("id", "name")) if row[i] is not None}
        if needs & (self.locks - work.locks) or new and any(
                other != slot and other // SLOTS == member
                and (row[0] == new[0] or new[1] and row[1] == new[1])
                for other, row in self.live.items()):
            return
        work.locks |= needs
        self.locks |= needs
        if old and new and old[0] != new[0]:
            self.seen.add("key change")
        if not old and slot in self.initial:
            self.seen.add("RRN reuse")
        yield from self._change(work, slot, new, False)
        work.undo.append(work.changes[-1])

    def _undo(self, work: Work, mark: int, to_savepoint: bool = False) -> Iterator[None]:
        while len(work.undo) > mark:
            change = work.undo.pop()
            if change.slot:
                yield from self._change(work, change.slot, change.old, True)
            else:
                self.live = dict(work.emptied or {})
                self.seen.add("clear undone")
                yield from self._write_all(restart_journaling(self.members))
                if to_savepoint:
                    yield
                    self.doubtful.append(self._write(Entry("F MD")))
            yield

    def _alone(self) -> Iterator[None]:
        work = Work()
        yield from self._statement(work)
        if work.changes:
            self._take_effect(work)
        self.locks -= work.locks
        yield

    def _transaction(self, truncate_then: Optional[str] = None) -> Iterator[None]:
        """With "truncate_then", it empties the file at some point, and ends with that entry."""
        start = self._write(Entry("C SC"), opens=True)
        work = Work(self.sequence)
        self.entries[start].fields["joccid"] = work.cycle
        savepoints: list[int] = []
        steps = self.random.randint(1, 9)
        truncate_at = self.random.randrange(steps) if truncate_then else None
        in_doubt = False
        for step in range(steps):
            yield
            choice = self.random.random() * (0.5 if truncate_then and self.doubts else 1)
            if step == truncate_at:
                yield from self._truncate(work)
            elif choice < 0.15:
                savepoints.append(len(work.undo))
                self._write(Entry("C SB", joccid=work.cycle))
            elif choice < 0.35 and savepoints and (work.emptied is None or self.doubts):
                in_doubt |= work.emptied is not None
                yield from self._undo(work, savepoints[-1], to_savepoint=True)
                self._write(Entry("C SU", joccid=work.cycle))
            elif choice < 0.4 and savepoints:
                savepoints.pop()
                self._write(Entry("C SQ", joccid=work.cycle))
            elif choice > 0.9:
                self._write(Entry("R DL", b"\xff" * 9, joobj="OTHER", joctrr=1, joccid=work.cycle))
            else:
                yield from self._statement(work)
        yield
        commits = truncate_then == "CM" if truncate_then else self.random.random() < 0.7
        if not commits:
            yield from self._undo(work, 0)
        self._write(Entry("C CM" if commits else "C RB", joccid=work.cycle), closes=start)
        if commits and in_doubt:
            self.doubtful.append(len(self.entries) - 1)
        if commits:
            self._take_effect(work)
        self.locks -= work.locks
        yield

    def _clear_member(self) -> None:
        member = self.random.choice(self.members)
        index = self._write(Entry("F CR", jombr=member))
        emptied = {slot: row for slot, row in self.live.items() if member_of(slot) == member}
        self.live = {slot: row for slot, row in self.live.items() if slot not in emptied}
        self._take_effect(Work(changes=[Change(index, "truncate", None, None, None)],
                               emptied=emptied))

    def _clear_file(self, fate: str) -> Iterator[None]:
        if fate == "alone":
            work = Work()
            yield from self._truncate(work)
            self._take_effect(work)
            yield
        else:
            yield from self._transaction(fate)
        self.seen.add(f"clear {fate}")

    def _housekeeping(self) -> Iterator[None]:
        """A backup and the like. F CE changes no rows here, but "until" can stop at it."""
        for kind in self.random.sample(HARMLESS, 4):
            self._write(Entry(kind))
            yield
        if self.random.random() < 0.3:
            self._write(Entry("F CE"))
            self._take_effect(Work())
            yield

    def _pause(self) -> Iterator[None]:
        """What can happen only while no job has the file in use."""
        if self.random.random() < self.clears:
            self._clear_member()
            yield
        if self.truncates and self.random.random() < 0.6:
            yield from self._clear_file(self.random.choice(self.truncates))
        yield from self._housekeeping()
        if self.random.random() < 0.3:
            self.sequence = 0
            self.time += timedelta(seconds=1)
            self._write(Entry("J PR"))
            yield
        self._write(self.random.choice((Entry("F OP"), Entry("U PT", b"\xff", joobj="ACCOUNTS"),
                                        Entry("F CR", joobj="OTHER"), Entry("C BC"))))
        yield

    def _run(self) -> Iterator[None]:
        """Writes at most one entry for each step."""
        while True:
            jobs = [self._transaction() if self.random.random() < 0.5 else self._alone()
                    for _ in range(self.random.randint(1, 16))]
            while jobs:
                job = self.random.choice(jobs[:4])
                if next(job, "ended") == "ended":
                    jobs.remove(job)
                yield
            yield from self._pause()
