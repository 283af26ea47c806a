      * Invoices, each followed by its items, and a trailer.
       01  BILL-RECORD.
           05  REC-TYPE              PIC X.
               88  IS-INVOICE        VALUE 'I'.
               88  IS-ITEM           VALUE 'L' 'M'.
               88  IS-TRAILER        VALUE 'T'.
           05  INVOICE.
               10  INV-NUMBER        PIC 9(6).
               10  INV-ISSUE-DATE    PIC 9(8).
               10  INV-PAID-DATE     PIC 9(7) COMP-3.
           05  ITEM REDEFINES INVOICE.
               10  ITM-PRODUCT       PIC X(10).
               10  ITM-AMOUNT        PIC S9(7)V99 COMP-3.
           05  TRAILER REDEFINES INVOICE.
               10  TRL-TOTAL         PIC S9(9)V99 COMP-3.
               10  TRL-CLOSED.
                   15  TRL-YEAR      PIC 9(4).
                   15  TRL-MONTH     PIC 99.
