"""Works out each column's role from its values and its header. `infer` runs the steps."""
