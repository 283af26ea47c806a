-- An IBM i journal outfile, declared from the DDS of the file that was journaled.
IMPORT FOREIGN SCHEMA dds FROM SERVER legacy INTO public
  OPTIONS (layout '/data/ORDERS.DDS', filename '/data/ORDERS.JRN',
           format 'journal', outfilfmt '*TYPE5', table 'orders_journal');

-- Who changed order 501, and when? What was rolled back is left out.
SELECT changed_at, user_name, operation, changed_columns,
       (before).amount AS was, (after).amount AS now, (after).status
FROM obs_journal_changes(NULL::orders_journal)
WHERE 501 IN ((before).order_id, (after).order_id);
