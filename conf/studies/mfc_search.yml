# The polarisation paper's comparison of three searches over its model families, on its PD-I.
title: Microbial fuel cell, by grid, random and Bayesian search
data:
  path: ../../data/01_raw/mfc_power_density.csv
  description: Measured points from Table 8 of "Optimal Data-Driven Modelling of a Microbial Fuel Cell".
targets:
  Power density (mW/m2): {goal: maximize, kind: power_density}
columns:
  sweep: Current density (mA/m2)
  split: Split
  ignore: [Published prediction]
validation:
  by: rows  # as the paper's split is: it takes points from every curve
modelling:
  models: [svr, gaussian_process, neural_network, bagging, gradient_boosting]
  search: [grid, random, bayesian]
  evaluations: 100
  blend: false
