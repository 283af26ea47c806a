"""Files, tables and calls for the tests of obs_migrate. Sources are in public, targets in new."""

from decimal import Decimal

from support.database import literal
from support.layouts import cobol, statement
from support.legacy_bytes import binary, packed, text

ACCOUNT = [("id", "integer", {"syntax": "B", "length": 4}),
           ("name", "text", {"syntax": "C", "length": 8}),
           ("balance", "numeric(9,2)", {"syntax": "P", "length": 5})]
ACCOUNT_BYTES = 17

# An invoice has items, and an item has notes. Type X belongs to no table.
FAMILY = cobol("01 REC.", "  05 KIND PIC X.", "  05 INVOICE.", "    10 NUM PIC 9(5).",
               "  05 ITEM REDEFINES INVOICE.", "    10 AMOUNT PIC 9(5).",
               "  05 NOTE REDEFINES INVOICE.", "    10 LINE-NO PIC 9(5).")


def account(number, bad=False):
    return (binary(number, 4) + text(f"N{number}", 8)
            + (b"\xff" * 5 if bad else packed(number * 25, 5)))


def accounts(numbers, bad=()):
    return b"".join(account(number, number in bad) for number in numbers)


def account_rows(numbers):
    return [(number, f"N{number}", Decimal(number * 25) / 100) for number in numbers]


def import_family(db, records, filename="family.dat", **options):
    """records are texts such as "I00001". Gives the tables f_invoice, f_item and f_note."""
    if records is not None:
        db.write(filename, "".join(records).encode("cp037"))
    db.execute(statement("copybook", db.write("F.cpy", FAMILY), table="f", type_field="KIND",
                         filename=db.folder / filename, record_types="INVOICE=I; ITEM=L; NOTE=N",
                         parents="ITEM=INVOICE; NOTE=ITEM", **options))


def call(**arguments):
    def value(given):
        return (f"ARRAY[{', '.join(map(literal, given))}]::text[]" if isinstance(given, list)
                else literal(given))
    return "CALL obs_migrate('public', 'new'{})".format(
        "".join(f", {name} => {value(given)}" for name, given in arguments.items()))


def migrate(session, **arguments):
    session.execute(call(**arguments))


def failures(session, **arguments):
    """The lines of the error that the call must raise."""
    error = session.error(call(**arguments))
    assert error.message_primary.startswith("the migration has"), error.message_primary
    return error.message_detail


def ledger(db):
    """(status, records, loaded, rejected, elsewhere, unclaimed) for each table and file's name."""
    return {tuple(row[:2]): tuple(row[2:]) for row in db.rows(
        "SELECT table_name, regexp_replace(file_name, '.*/', ''), status, records, loaded,"
        " rejected, elsewhere, unclaimed FROM new.obs_loads")}


def statuses(db):
    return {key: entry[0] for key, entry in ledger(db).items()}


def rejects(db):
    return db.rows("SELECT table_name, record_number, column_name FROM new.obs_rejects "
                   "ORDER BY record_number, table_name, reject_id")


def add_trigger(db, table, body, when="BEFORE INSERT"):
    db.execute(f"CREATE FUNCTION new.meddle() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN {body};"
               f" RETURN NEW; END $$; CREATE TRIGGER meddle {when} ON {table} FOR EACH ROW"
               " EXECUTE FUNCTION new.meddle()")
