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
  grids:
    knn:
      n_neighbors:
      - 3
    svr:
      C:
      - 10
  forms:
  - plain
optimization:
  swarm:
    iterations: 10
reporting:
  surfaces: 1
  shap_rows: 20
compute:
  workers: 1
output_dir: out
