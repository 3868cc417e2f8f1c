data:
  path: table.csv
  simulated: true
targets:
  y:
    goal: maximize
modelling:
  models: [quadratic]
optimization:
  swarm:
    iterations: 10
reporting:
  surfaces: 1
  shap_rows: 20
compute:
  workers: 1
output_dir: out
