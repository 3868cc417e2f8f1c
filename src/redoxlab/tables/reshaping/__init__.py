"""From sheets as a lab keeps them to one long table, with a row for each measurement."""
