prediction:
  path: null  # the table of conditions to predict
