"""Random nested records that GnuCOBOL writes read right as arrays and as rows, and it reads ours.

COBOL allows no count inside a table, so such a record is written in parts: its head, then each
element as a record description of its own, and then its tail. Every part may have tables within
tables, which GnuCOBOL places by the counts at the start of that part.
"""

import itertools
import random
from dataclasses import dataclass, field

import pytest

from support.layouts import cobol, records, statement
from support.oracles import run_cobol

pytestmark = pytest.mark.oracle

FLAGS = ("-std=ibm", "-fodoslide", "-fcomplex-odo")
PICTURES = ["X(3)", "9(3)", "S9(3) COMP-3", "S9(4) COMP", "S9(3) SIGN LEADING SEPARATE"]


@dataclass
class Item:
    name: str
    picture: str = ""
    most: int = 0  # of a table
    count: str = ""
    children: list = field(default_factory=list)

    def entries(self, level):
        occurs = (f"OCCURS 0 TO {self.most} DEPENDING ON {self.count}" if self.count else
                  f"OCCURS {self.most}" if self.most else "")
        yield f"{level:02} {self.name} {'PIC ' + self.picture if self.picture else occurs}."
        for child in self.children:
            yield from child.entries(level + 1)


def random_part(name, chance, deepest):
    names, counts = (f"{name}{n}" for n in itertools.count()), []

    def children(depth):
        made = [Item("FILLER", "X")] * (chance.random() < 0.3)
        for _ in range(chance.randint(0, 2) if depth < deepest else 0):
            table = Item(next(names), most=chance.randint(2, 3))
            if chance.random() < 0.7:
                counts.append(Item(next(names), chance.choice(PICTURES[1:4]), table.most))
                table.count = counts[-1].name
            table.children = children(depth + 1)
            made.append(table)
        made.insert(chance.randint(0, len(made)), Item(next(names), chance.choice(PICTURES)))
        return made + [Item("FILLER", "X(2)")] * (chance.random() < 0.3)

    body = children(0)
    return Item(name, children=counts + body)


def fill(group, chance, counts, place=()):
    """Chooses the values of one part. Yields (item, subscripts, value)."""
    for item in group.children:
        if item.children:
            for n in range(counts[item.count] if item.count else item.most):
                yield from fill(item, chance, counts, (*place, n + 1))
        elif item.name != "FILLER":
            value = counts[item.name] = (
                chance.randint(0, item.most) if item.most else
                f"x{chance.randrange(100):02}" if item.picture[0] == "X" else
                chance.randint(-999 * (item.picture[0] == "S"), 999))
            yield item, place, value


def reference(item, place):
    return item.name + (f"({' '.join(map(str, place))})" if place else "")


class Sample:
    """A layout, and for each record its parts as (part, outer subscripts, values)."""

    def __init__(self, seed):
        chance = random.Random(seed)
        head, element, tail = (random_part(name, chance, 2) for name in "HET")
        head.children.insert(0, Item("N", "9", 3))
        self.parts = [head, element, tail]
        self.record = Item("R", children=[
            *head.children, Item("ELEMENT", most=3, count="N", children=element.children),
            *tail.children])
        self.records = []
        for _ in range(8):
            counts = {}
            self.records.append([(head, (), list(fill(head, chance, counts)))])
            self.records[-1] += [(element, (n + 1,), list(fill(element, chance, {})))
                                 for n in range(counts["N"])]
            self.records[-1].append((tail, (), list(fill(tail, chance, {}))))

    def cells(self):
        return {(number, item.name.lower(), outer + place): value
                for number, record in enumerate(self.records, 1)
                for _, outer, values in record for item, place, value in values}

    def program(self, statements):
        return "\n".join([
            "IDENTIFICATION DIVISION. PROGRAM-ID. NESTED.",
            "ENVIRONMENT DIVISION. INPUT-OUTPUT SECTION. FILE-CONTROL.",
            "SELECT F ASSIGN 'nested.dat' ORGANIZATION SEQUENTIAL.",
            "DATA DIVISION. FILE SECTION.",
            "FD F RECORD VARYING FROM 1 TO 4000 DEPENDING ON USED.", "01 BUFFER PIC X(4000).",
            "WORKING-STORAGE SECTION.", "01 USED PIC 9(5).", "01 SIZE-OF PIC 9(5).",
            "01 SHOWN PIC -(4)9.",
            *(entry for part in self.parts for entry in part.entries(1)),
            "PROCEDURE DIVISION.", *statements, "CLOSE F. STOP RUN.", ""])

    def writing(self):
        """Writes the file with descriptors, and the same records without any to its output."""
        yield "OPEN OUTPUT F."
        for record in self.records:
            yield "MOVE 0 TO USED."
            for part, _, values in record:
                yield from (f"MOVE {value!r} TO {reference(item, place)}."
                            for item, place, value in values)
                yield f"MOVE FUNCTION LENGTH({part.name}) TO SIZE-OF."
                yield f"MOVE {part.name} TO BUFFER(USED + 1:SIZE-OF). ADD SIZE-OF TO USED."
            yield "DISPLAY BUFFER(1:USED) WITH NO ADVANCING. WRITE BUFFER."

    def reading(self):
        yield "OPEN INPUT F."
        for record in self.records:
            yield "READ F. MOVE 0 TO USED."
            for part, _, values in record:
                yield from (f"MOVE {item.most} TO {item.name}."
                            for item in part.children if item.most and item.picture)
                yield f"MOVE BUFFER(USED + 1:) TO {part.name}."
                for item, place, value in values:
                    yield (f"DISPLAY {reference(item, place)}." if isinstance(value, str) else
                           f"MOVE {reference(item, place)} TO SHOWN. DISPLAY SHOWN.")
                yield f"MOVE FUNCTION LENGTH({part.name}) TO SIZE-OF. ADD SIZE-OF TO USED."


def elements(value, place=()):
    if isinstance(value, list):
        for n, inner in enumerate(value, 1):
            yield from elements(inner, (*place, n))
    elif value is not None:
        yield place, value


def cells_of_arrays(db):
    return {(number, name, place): value for number, row in enumerate(records(db), 1)
            for name, array in row.items() for place, value in elements(array)}


def cells_of_rows(db):
    cells = []
    for table in db.column("SELECT ftrelid::regclass::text FROM pg_foreign_table"):
        for row in records(db, table):
            number = row.pop("record_number")
            place = tuple(row.pop(name) for name in list(row) if name.endswith("_n"))
            cells += [((number, name, place), value) for name, value in row.items()]
    assert len(cells) == len(dict(cells))
    return dict(cells)


DESCRIPTORS = {"record_format": "rdw", "rdw_includes_self": False}


@pytest.mark.parametrize("seed", range(12))
def test_nested_records(db, tmp_path, seed):
    sample = Sample(seed)
    bare = run_cobol(sample.program(sample.writing()), tmp_path, *FLAGS)
    described = (tmp_path / "nested.dat").read_bytes()
    layout = db.write("T.cpy", cobol(*sample.record.entries(1)))

    def load(data, **options):
        db.execute("DROP SERVER legacy CASCADE; CREATE SERVER legacy FOREIGN DATA WRAPPER obs_fdw")
        db.execute(statement("copybook", layout, filename=db.write("t.dat", data), ccsid=819,
                             **options))

    for data, framing in ((bare, {"record_format": "computed"}), (described, DESCRIPTORS)):
        load(data, occurs_as="rows", **framing)
        assert cells_of_rows(db) == sample.cells()
        load(data, writable=True, **framing)
        assert cells_of_arrays(db) == sample.cells()

    db.execute("CREATE TABLE kept AS TABLE t; TRUNCATE t; INSERT INTO t TABLE kept")
    (tmp_path / "nested.dat").write_bytes((db.folder / "t.dat").read_bytes())
    assert run_cobol(sample.program(sample.reading()), tmp_path, *FLAGS).decode().split() == [
        str(value) for value in sample.cells().values()]
