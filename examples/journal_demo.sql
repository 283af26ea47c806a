-- An IBM i journal outfile, declared from the DDS of the file that was journaled.
IMPORT FOREIGN SCHEMA dds FROM SERVER legacy INTO public
  OPTIONS (layout '/data/ORDERS.DDS', filename '/data/ORDERS.JRN',
           format 'journal', outfilfmt '*TYPE5', table 'orders_journal');

-- Who changed order 501, and when? What was rolled back is left out.
SELECT changed_at, user_name, operation, changed_columns,
       (before).amount AS was, (after).amount AS now, (after).status
FROM obs_journal_changes(NULL::orders_journal)
WHERE 501 IN ((before).order_id, (after).order_id);

-- Two related files, and a folder of nightly exports that overlap.
CREATE SCHEMA journals;
IMPORT FOREIGN SCHEMA dds FROM SERVER legacy INTO journals
  OPTIONS (layout '/data/*.DDS', filename '/data/SHOP*.JRN', format 'journal', outfilfmt '*TYPE5');
CREATE SCHEMA shop;
CREATE TABLE shop.orders (order_id integer PRIMARY KEY, account_id integer, status text,
                          amount numeric(9,2), shipped date);
CREATE TABLE shop.lines (order_id integer REFERENCES shop.orders ON DELETE CASCADE,
                         line_no integer, product text, PRIMARY KEY (order_id, line_no));

-- This one call is the nightly job. It keeps its own place.
SELECT table_name, inserted, updated, deleted, restart_sequence FROM obs_journal_sync('journals', 'shop');
SELECT order_id, status, line_no, product FROM shop.orders JOIN shop.lines USING (order_id) ORDER BY 1, 3;
