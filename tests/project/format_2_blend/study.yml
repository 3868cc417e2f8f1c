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
      - 2
      - 4
    svr:
      C:
      - 10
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
