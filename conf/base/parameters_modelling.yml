modelling:
  models: null  # the whole zoo
  search: race  # or grid, random, bayesian, or a list to compare them
  evaluations: null  # candidates for each model; null is the whole grid, or 30
  forms: [plain, log_inputs, charge, kinetic, rate]
  blend: true
  grids: {}     # the default grids are in src/redoxlab/models/zoo.py
