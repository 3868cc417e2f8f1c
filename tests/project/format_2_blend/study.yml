data:
  path: table.csv
  simulated: true
targets:
  y:
    kind: removal
modelling:
  models:
  - knn
  - svr
  - extra_trees
  grids:
    knn:
      n_neighbors:
      - 2
      - 4
    svr:
      C:
      - 10
    extra_trees:
      n_estimators:
      - 5
      - 15
  forms:
  - plain
  - kinetic
optimization:
  swarm:
    iterations: 10
reporting:
  surfaces: 1
  shap_rows: 20
compute:
  workers: 1
output_dir: out
