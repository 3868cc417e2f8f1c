# The polarisation paper's PD-I and OV-I.
title: Microbial fuel cell, by anolyte concentration
data:
  path: ../../data/01_raw/mfc_power_density.csv
  description: Measured points from Table 8 of "Optimal Data-Driven Modelling of a Microbial Fuel Cell".
targets:
  Power density (mW/m2): {goal: maximize, kind: power_density}
  Voltage (V):  # V = P / j, blank at j = 0
    goal: none
    kind: voltage
    quotient: [Power density (mW/m2), Current density (mA/m2)]
columns:
  sweep: Current density (mA/m2)
  split: Split
  ignore: [Published prediction]
validation:
  by: rows  # as the paper's split is: it takes points from every curve
