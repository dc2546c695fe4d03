"""Users' files to tables, in four stages.

1. Bytes to cells: ``files``, ``delimited`` and ``grid``, within ``limits``.
2. Cells to roles: ``head``, ``layout``, ``names``, ``columns`` and ``tables``.
3. Text to values: ``dates``, ``numbers``, ``tickers``, ``quotes`` and ``membership``.
4. Values to one table: ``assembly``, ``adjustments`` and ``returns``.

``prices``, ``stocks`` and ``factor_file`` run the stages for each kind of file.
"""
