"""The rules that obs_profile writes for published files give their publishers' dates."""

from datetime import datetime

import pytest

from support.layouts import load, records

DATES = {
    "aws-client-multilayout": ({"redefines": "CLIENT-MAIN", "match": "CLIENT-TYPE=1"},
                               ["client_bdate"]),
    "aws-cobvbfm2-odo-rdw": ({"record_format": "rdw"}, []),
    "carddemo-acctdata": ({}, ["acct_open_date", "acct_expiraion_date", "acct_reissue_date"]),
    "carddemo-dalytran": ({}, ["dalytran_orig_ts"]),
    "cobrix-test1-odo-fixed": ({"odo": "fixed"}, []),
    "cobrix-test6-all-types": ({}, []),
    "cobrix-test7-fillers": ({}, []),
}


@pytest.mark.parametrize("name", DATES)
def test_published_dates(db, public_data, name):
    options, expected = DATES[name]
    files = [(public_data / name / file).read_bytes() for file in ("layout.cpy", "data.bin")]
    load(db, "copybook", *files, **options)
    rules = dict(db.rows("SELECT column_name, rule FROM obs_profile('t') WHERE rule ~ 'datetime'"))
    assert list(rules) == expected
    if rules:
        before = records(db)
        load(db, "copybook", *files, columns=", ".join(rules.values()), **options)
        for text, typed in zip(before, records(db), strict=True):
            assert all(datetime.fromisoformat(text[column])
                       == datetime.fromisoformat(str(typed[column]))
                       for column in rules)
