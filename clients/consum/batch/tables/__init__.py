"""Rows from CSV, TSV, JSON, xlsx or Parquet, plain or gzipped, as people save them."""

from consum.batch.tables.files import file_rows, open_bytes
from consum.batch.tables.rows import Columns, Row, column_name, named_row, named_rows

__all__ = ["Columns", "Row", "column_name", "file_rows", "named_row", "named_rows", "open_bytes"]
