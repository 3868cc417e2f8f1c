"""Makes figures, tables and pages. This layer shows results and computes none."""
