-- An unload from Object Service Broker, declared from its control cards.
IMPORT FOREIGN SCHEMA cards FROM SERVER legacy INTO public
  OPTIONS (layout '/data/ACCOUNTS.CARDS', filename '/data/ACCOUNTS.UNLOAD');

-- EBCDIC, packed decimals and dates are decoded, and null-equivalents are NULL.
SELECT * FROM accounts;

-- The bytes behind a record.
SELECT column_name, bytes, value FROM obs_inspect('accounts', 4);

-- It joins like any table.
CREATE TABLE branches (account_id integer, branch text);
INSERT INTO branches VALUES (1001, 'Coast'), (1002, 'Lakes'), (1003, 'Coast'), (1004, 'Lakes');
SELECT branch, count(*) AS accounts, sum(balance) AS balance
FROM accounts JOIN branches ON account_id = id GROUP BY branch ORDER BY branch;

-- One call checks the file, loads it, adds the key and proves the result. Its ledger says so.
CREATE SCHEMA migrated;
CALL obs_migrate('public', 'migrated');
SELECT table_name, left(sha256, 12) AS sha256, records, loaded, rejected, unclaimed, status
FROM migrated.obs_loads;

-- The control totals, for the sign-off.
SELECT * FROM obs_reconcile('accounts', 'migrated.accounts');
