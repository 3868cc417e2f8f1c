"""Plan a designed experiment, or add to one."""
