prediction:
  path: null  # the table of conditions to predict
  run: null   # an earlier run's id or label; null is the newest model
