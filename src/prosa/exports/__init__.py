"""Rows as files that a spreadsheet opens rightly, written a batch at a time."""

from prosa.exports.cells import ExportTooLargeError
from prosa.exports.csv_file import write_csv

__all__ = ["ExportTooLargeError", "write_csv"]
