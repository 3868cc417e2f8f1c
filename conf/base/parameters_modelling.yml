modelling:
  models: null  # the whole zoo
  search: grid
  grids: {}     # the default grids are in src/redoxlab/models/zoo.py
