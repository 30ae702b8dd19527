"""Usage: duckdb_word_count.py INPUT OUTPUT"""

import sys

import duckdb

# Each line is read as one column, in parallel, with sniffing and quoting off.
QUERY = """
COPY (
    SELECT word, count(*)
    FROM (
        SELECT unnest(string_split(line, ' ')) AS word
        FROM read_csv('%s', columns = {'line': 'VARCHAR'}, delim = '\t', quote = '',
                      escape = '', header = false, auto_detect = false)
    )
    GROUP BY word
    ORDER BY word
) TO '%s' (FORMAT csv, DELIMITER '\t', HEADER false)
"""

duckdb.execute(QUERY % tuple(path.replace("'", "''") for path in sys.argv[1:]))
