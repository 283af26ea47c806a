"""Short ways to declare the columns of a plain EBCDIC file by hand."""

from support.database import identifier, options_clause


def _column(name, type_name, syntax, length, offset, options):
    return (name, type_name + "[]" * ("occurs" in options),
            {"syntax": syntax, "length": length, "offset": offset, **options})


def char(name, length, offset=None, **options):
    return _column(name, "text", "C", length, offset, options)


def digits(name, length, offset=None, **options):
    return _column(name, "integer", "zoned", length, offset, options)


def source(name, of, **options):
    return name, "text" if of == "file_name" else "bigint", {"source": of, **options}


def hidden(*columns):
    """The value of the option hidden_columns."""
    return ", ".join(f"{identifier(name)} {type_name} {options_clause(options)}"
                     for name, type_name, options in columns)


def ebcdic(*records):
    return "".join(records).encode("cp037")
