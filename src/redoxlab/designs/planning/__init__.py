"""Plans a designed experiment, or adds to one."""
