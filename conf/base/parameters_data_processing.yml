cleaning:
  duplicates: within_curve  # or all, none
  outliers: slips           # or three_sigma (the oxidation paper's rule), none
  sigma: 3
  neighbours: 5             # for KNN imputation

validation:
  by: auto                  # or rows, runs, sources, days
  test_size: 0.2
  folds: 5
