# Defaults for every study. docs/study-file.md describes each setting.
study: simulated_oxidation
experiment: null  # a label for the run
seed: 0
output_dir: data
compute:
  workers: null    # every core
  scheduler: null  # or a Dask scheduler's address
  cache_mb: 1000   # for finished fits; 0 keeps none
