"""Rows as files that a spreadsheet opens rightly, written a batch at a time."""

from prosa.presentation.exports.cells import ExportTooLargeError
from prosa.presentation.exports.csv_file import write_csv

__all__ = ["ExportTooLargeError", "write_csv"]
