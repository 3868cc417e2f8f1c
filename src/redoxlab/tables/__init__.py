"""Reading and cleaning tables, and finding the runs in them."""
