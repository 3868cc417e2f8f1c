# The swarm paper's recipe. Its own 226 rows are not public, so the table is simulated.
title: Microbial fuel cell, by the swarm paper's recipe (simulated)
data:
  path: ../../data/01_raw/simulated_fuel_cell.csv
  simulated: true
  description: Invented surfaces, sampled within the ranges of the swarm paper's Table 1.
targets:
  Power Density (mW/m2): {goal: maximize, kind: power_density}
  COD Removal (%): {goal: maximize, kind: removal}
cleaning:
  outliers: none
validation:
  by: rows
modelling:
  models: [random_forest, gradient_boosting]
  forms: [plain]
  blend: false
optimization:
  region: box
  bounds:
    DS (%): [20, 80]
    Pt (mg/cm2): [0.1, 0.5]
    Aeration (mL/min): [10, 150]
  swarm: {particles: 10, iterations: 1000, restarts: 1, c1: 0.5, c2: 0.3, w: 0.9}
