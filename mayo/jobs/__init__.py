"""Running many tasks, for sweeps, searches and campaigns alike: grids, journals and executors."""
