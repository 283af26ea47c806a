"""Seeded values for the oracles to write, and the comparison with what the server reads."""

from decimal import Decimal

ROWS = 200


def whole_numbers(rng, lowest, highest):
    """Both ends, zero, and then numbers of every length, some with long runs of zeros or nines."""
    values = [lowest, highest, 0, 1]
    while len(values) < ROWS:
        alphabet = rng.choice(["0123456789", "0123456789", "0001", "9990"])
        value = int("".join(rng.choices(alphabet, k=rng.randint(1, len(str(highest))))))
        value *= rng.choice([1, -1])
        if lowest <= value <= highest:
            values.append(value)
    return values


def scaled(value, decimals):
    """Exact, which arithmetic on Decimal is not."""
    return Decimal(f"{value}E{-decimals}")


def number_types(digits, decimals):
    """Each type that holds every value of the field, since each has its own decoder."""
    types = [f"numeric({digits},{decimals})", "numeric", "text", "double precision"]
    if decimals == 0:
        types += [name for name, most in (("smallint", 4), ("integer", 9), ("bigint", 18))
                  if digits <= most]
    return types


def as_read(value, type_name):
    if type_name == "text":
        return format(value, "f")
    return float(value) if type_name == "double precision" else value


def check_number_field(db, path, record_length, options, digits, values):
    """Reads one field of a file as each type. values are Decimals with the field's scale."""
    types = number_types(digits, options["decimals"])
    columns = [(f"c{n}", name, {"offset": 0, **options}) for n, name in enumerate(types)]
    db.table("t", columns, filename=path, format="plain", record_length=record_length)
    for type_name, column in zip(types, zip(*db.rows("SELECT * FROM t")), strict=True):
        assert list(column) == [as_read(v, type_name) for v in values], (type_name, options)
