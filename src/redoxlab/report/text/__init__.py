"""Writes the sentences of the terminal, the page and the workbook."""
