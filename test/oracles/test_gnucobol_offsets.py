"""Random copybooks get the offsets and record lengths that GnuCOBOL gives them in IBM mode."""

import itertools
import random

import pytest

from support.layouts import cobol, columns, load, table_options
from support.oracles import run_cobol

pytestmark = pytest.mark.oracle


class Copybook:
    """A record as "lines", with each named elementary item's (name, dimensions) in "items"."""

    def __init__(self, name, chance):
        self.chance, self.lines, self.items = chance, [f"01 {name}."], []
        self.names = (f"{name}-{n}" for n in itertools.count())
        self.add_children(5, 0, None)

    def elementary(self, inherited, dimensions):
        pick, digits = self.chance.choice, self.chance.randint(1, 18)
        scale = self.chance.randrange(digits)
        number = pick([f"9({digits})", f"9({digits - scale})V" + "9" * scale])
        if inherited:
            return f"PIC S{number}"
        # GnuCOBOL departs from IBM in aligning 8 bytes to 8, in how it pads tables for SYNC, and in
        # giving a COMP-5 of under 3 digits one byte.
        aligned = f"PIC S9({min(digits, 9)}) COMP" + " SYNC" * (dimensions == 0)
        return pick([
            f"PIC X({digits})", f"PIC N({digits})", "PIC AABXX/9", "COMP-1", "COMP-2", "INDEX",
            f"PIC {pick(['', 'S'])}{number} {pick(['', 'COMP', 'COMP-3', 'BINARY'])}",
            f"PIC S9({max(digits, 3)}) COMP-5",
            f"PIC S{number} SIGN {pick(['LEADING', 'TRAILING'])} {pick(['', 'SEPARATE'])}",
            f"PIC {pick(['SVPP999', 'S9(4)P(3)'])} {pick(['', 'COMP-3'])}",
            f"PIC 9({digits}) {pick(['COMP-6', 'COMP-X'])}", aligned,
            f"PIC {pick(['$$,$$9.99CR', '-Z(4)9', '**9.9+', '99/99/99', 'ZZBZZ09'])}"])

    def add_children(self, level, dimensions, inherited):
        for _ in range(self.chance.randint(1, 5)):
            name, roll = next(self.names), self.chance.random()
            occurs = f"OCCURS {self.chance.randint(2, 4)}" * (self.chance.random() < 0.25)
            inner = dimensions + bool(occurs)
            if roll < 0.3 and level < 20:
                usage = inherited or self.chance.choice(
                    [None, None, "COMP-3", "COMP", "SIGN LEADING SEPARATE"])
                self.lines.append(f"{level:02} {name} {occurs} {'' if inherited else usage or ''}.")
                self.add_children(level + 5, inner, usage)
            elif roll < 0.4:
                self.lines += [f"{level:02} FILLER {self.elementary(inherited, inner)} {occurs}."]
            elif roll < 0.5 and not inherited:
                other = next(self.names)
                self.lines += [f"{level:02} {name} PIC X({self.chance.randint(5, 9)}).",
                               f"{level:02} {other} REDEFINES {name} PIC S9(9) COMP-3."]
                self.items += [(name, dimensions), (other, dimensions)]
            else:
                self.lines += [f"{level:02} {name} {occurs}",
                               f"   {self.elementary(inherited, inner)}."]
                self.items.append((name, inner))


def references(name, dimensions):
    """The first element, and then the second along each dimension."""
    if not dimensions:
        return [name]
    return [f"{name} ({', '.join('2' if axis == step else '1' for axis in range(dimensions))})"
            for step in range(-1, dimensions)]


def program(books):
    lines = ["IDENTIFICATION DIVISION. PROGRAM-ID. ORACLE. DATA DIVISION. WORKING-STORAGE SECTION.",
             "01 P USAGE POINTER. 01 N REDEFINES P PIC 9(18) COMP-5."]
    lines += [line for book in books.values() for line in book.lines] + ["PROCEDURE DIVISION."]
    for record, book in books.items():
        for item in [record, *(each for item in book.items for each in references(*item))]:
            lines.append(f"SET P TO ADDRESS OF {item} DISPLAY N ' ' FUNCTION BYTE-LENGTH ({item}).")
    return "\n".join([*lines, "STOP RUN.", ""])


def test_offsets_lengths_and_strides(db, tmp_path):
    chance = random.Random(5)
    books = {f"R{n}": Copybook(f"R{n}", chance) for n in range(150)}
    books = {name: book for name, book in books.items() if book.items}
    printed = iter([tuple(map(int, line.split()))
                    for line in run_cobol(program(books), tmp_path, "-std=ibm").splitlines()])
    for book in books.values():
        layout = cobol(*book.lines)
        load(db, "copybook", layout, redefines="all")
        start, record_length = next(printed)
        assert int(table_options(db)["record_length"]) == record_length, layout
        for (name, dimensions), ours in zip(book.items, columns(db).values(), strict=True):
            first, length = next(printed)
            strides = ",".join(str(next(printed)[0] - first) for _ in range(dimensions))
            assert (int(ours["offset"]), int(ours["length"]), ours.get("stride", "")) == (
                first - start, length, strides), f"{name} in\n{layout}"
    assert next(printed, None) is None and len(books) > 100
