"""What was measured, with no model: rates, comparisons, polarisation and fed-batch cycles."""
