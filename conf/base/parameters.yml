# Defaults for every study. docs/study-file.md describes each setting.
study: simulated_oxidation
seed: 0
output_dir: data
compute:
  workers: null  # every core
