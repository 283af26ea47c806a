"""A model of an IBM i library that writes a journal, and knows its committed rows and changes.

CUST, ORD and LINE are parent, child and grandchild. LOG has no key, and HIST has two members. Three
jobs work at once, each on the ids of its own remainder, so that they need no locks.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import timedelta

from support.legacy_bytes import binary, packed, text
from support.outfile import START, Entry

PARENT = {"ORD": "CUST", "LINE": "ORD"}
CHILD = {parent: child for child, parent in PARENT.items()}
MEMBERS = [("CUST", "CUST"), ("ORD", "ORD"), ("LINE", "LINE"), ("LOG", "LOG"), ("HIST", "OLD"),
           ("HIST", "NEW")]
BASE = [("id", "integer", {"syntax": "B", "length": 4}),
        ("up", "integer", {"syntax": "B", "length": 4}),
        ("amount", "integer", {"syntax": "P", "length": 4})]
DEFAULT = "D"


@dataclass
class Job:
    lane: int
    cycle: int = 0
    start: int = 0                                # the index of its C SC
    changes: list = field(default_factory=list)  # (member, rrn, old, new, its rows of the audit)


class Library:
    def __init__(self, rng):
        self.rng = rng
        self.entries = []
        self.sequence = 0
        self.rows = {member: {} for member in MEMBERS}  # by record number, uncommitted ones too
        self.last_rrn = dict.fromkeys(MEMBERS, 0)
        self.added = {file: 0 for file, _ in MEMBERS}   # columns, by ALTERs
        self.jobs = [Job(lane) for lane in range(3)]
        self.audit = []

    def columns(self, file, added):
        return BASE + [(f"c{n}", "text", {"syntax": "C", "length": 2}) for n in range(added)]

    def write(self, kind, data=b"", nvi="", member=None, **fields):
        self.sequence += self.rng.choice([1, 1, 1, 4])
        names = {"joobj": member[0],
                 "jombr": member[1] if kind[0] != "D" else None} if member else {}
        self.entries.append(Entry(kind, data, nvi, joseqn=self.sequence, **names, **fields,
                                  jotstp=START + timedelta(seconds=len(self.entries))))

    def write_row(self, job, kind, member, rrn, row):
        image = (binary(row[0], 4) + binary(row[1] or 0, 4) + packed(row[2] or 0, 4)
                 + b"".join(text(value, 2) for value in row[3:]))
        self.write(f"R {kind}", image, "".join("01"[value is None] for value in row), member,
                   joctrr=rrn, joccid=job.cycle, jouspf=f"USER{job.lane}")

    def change(self, job, member, rrn, new):
        old = self.rows[member].pop(rrn, None)
        if old:
            self.write_row(job, "UB" if new else "DL", member, rrn, old)
        if new:
            self.write_row(job, "UP" if old else "PT", member, rrn, new)
            self.rows[member][rrn] = new
        names = [name for name, _, _ in self.columns(member[0], self.added[member[0]])]
        logged = [(self.sequence, f"USER{job.lane}", *member, rrn,
                   "update" if old and new else "insert" if new else "delete", name,
                   *(None if value is None else str(value) for value in pair))
                  for name,
                  *pair in zip(names, old or [None] * len(names), new or [None] * len(names))
                  if not (old and new and pair[0] == pair[1])]
        job.changes.append((member, rrn, old, new, logged))

    def own(self, job, member):
        return {rrn: row for rrn, row in self.rows[member].items() if row[0] % 3 == job.lane}

    def with_children(self, job, member, rrn, new):
        """Deletes a row or changes its key, with the cascade's entries before or after its own."""
        def cascade():
            child = CHILD.get(member[0])
            for number, row in self.own(job, (child, child)).items() if child else ():
                if row[1] == old[0] and new:
                    self.change(job, (child, child), number, (row[0], new[0], *row[2:]))
                elif row[1] == old[0]:
                    self.with_children(job, (child, child), number, None)
        old = self.rows[member][rrn]
        steps = [cascade, lambda: self.change(job, member, rrn, new)]
        for step in self.rng.sample(steps, 2):
            step()

    def statement(self, job):
        rng, member = self.rng, self.rng.choice(MEMBERS)
        rows = self.own(job, member)
        free = [n for n in range(3 + job.lane, 30, 3)
                if member[0] == "LOG" or n not in {row[0] for row in rows.values()}]
        parent = PARENT.get(member[0])
        up = rng.choice([None, *(row[0] for row in self.own(job, (parent, parent)).values())]
                        ) if parent else None
        what = rng.choice(["insert", "insert", "update", "rekey", "delete"]) if rows else "insert"
        rrn = rng.choice(sorted(rows)) if rows else None
        if what == "insert" and free:
            self.last_rrn[member] += 1
            self.change(job, member, self.last_rrn[member],
                        (rng.choice(free), up, rng.randrange(-99, 99),
                         *"N" * self.added[member[0]]))
        elif what == "update":
            self.change(job, member, rrn,
                        (rows[rrn][0], up, rng.choice([None, 1, 2]), *rows[rrn][3:]))
        elif what == "rekey" and free:
            self.with_children(job, member, rrn, (rng.choice(free), *rows[rrn][1:]))
        else:
            self.with_children(job, member, rrn, None)

    def begin(self, job):
        self.write("C SC")
        job.start, job.cycle = len(self.entries) - 1, self.sequence
        self.entries[-1].fields["joccid"] = job.cycle

    def end(self, job, commit=True):
        for member, rrn, old, new, _ in [] if commit else reversed(job.changes):
            if new:
                self.write_row(job, "BR" if old else "DR", member, rrn, self.rows[member].pop(rrn))
            if old:
                self.write_row(job, "UR", member, rrn, old)
                self.rows[member][rrn] = old
        if job.cycle:
            self.write("C CM" if commit else "C RB", joccid=job.cycle)
        self.audit += [row for *_, logged in job.changes for row in logged if commit]
        job.cycle, job.changes = 0, []

    def quiesce(self):
        for job in self.jobs:
            self.end(job)

    def change_file(self, job, file, subtype):
        members = [member for member in MEMBERS if member[0] == file]
        for kind in ("F CH", "F EJ", "D EF", "D JF", "F JM"):
            for member in members if kind[0] == "F" else members[:1]:
                self.write(kind, member=member, joignapy="0" if kind == "F CH" else "1")
        self.write("D CG", bytes(108) + text(subtype, 1), member=members[0], joccid=job.cycle)
        self.audit.append((self.sequence, "TELLER", file, None, None,
                           "other" if subtype == "0" else "truncate", None, None, None))
        return members

    def rare_event(self):
        self.quiesce()
        job, file = self.jobs[0], self.rng.choice(sorted(self.added))
        event = self.rng.choice(["alter", "truncate", "truncate", "clear", "reset"])
        if event == "reset":
            self.sequence = 0
            self.write("J PR")
        elif event == "clear":
            member = self.rng.choice(MEMBERS[2:])
            self.write("F CR", member=member)
            self.audit.append((self.sequence, "TELLER", *member, None, "truncate", None, None,
                               None))
            self.rows[member], self.last_rrn[member] = {}, 0
        elif event == "alter":
            for member in self.change_file(job, file, "0"):
                self.rows[member] = {rrn: (*row, DEFAULT) for rrn, row in self.rows[member].items()}
            self.added[file] += 1
        else:
            self.begin(job)
            while file:
                for member in self.change_file(job, file, "8"):
                    self.rows[member], self.last_rrn[member] = {}, 0
                file = CHILD.get(file)
            self.end(job)

    def work(self, steps):
        for _ in range(steps):
            job, chance = self.rng.choice(self.jobs), self.rng.random()
            if chance < 0.02:
                self.rare_event()
            elif chance < 0.04:
                for kind in ("D DW", "F SS", "F MS"):
                    self.write(kind, member=self.rng.choice(MEMBERS))
            elif chance < 0.25 and job.cycle:
                self.end(job, commit=chance < 0.2)
            elif chance < 0.5 and not job.cycle:
                self.begin(job)
            else:
                self.statement(job)
                if not job.cycle:
                    self.end(job)

    def committed(self, file):
        """The rows of a file as its target has them: with any member or number that it needs."""
        rows = {member: dict(rows) for member, rows in self.rows.items() if member[0] == file}
        for job in self.jobs:
            for member, rrn, old, _, _ in reversed(job.changes):
                if member in rows:
                    rows[member][rrn] = old
        return {({"LOG": (rrn,), "HIST": (member[1],)}.get(file, ()) + row)
                for member, numbered in rows.items() for rrn, row in numbered.items() if row}
