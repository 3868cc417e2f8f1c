"""Turns sheets as a lab keeps them into one long table, with a row for each measurement.

`reading` is the way in, and takes these steps:

1. `proposal` finds the blocks that hold a target, unless the study says where its readings stand.
2. `rectangles` writes each down, with the rows and the columns that label it.
3. `placing` and `unpivoting` list every reading of a rectangle with its conditions.
4. `accounting` asks about the cells that were left over.
5. `long_table` puts the rectangles together.
"""
