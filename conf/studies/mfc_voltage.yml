# The polarisation paper's OV-II and PD-II.
title: Microbial fuel cell, by chemical oxygen demand
data:
  path: ../../data/01_raw/mfc_voltage.csv
  description: Measured points from Table 9 of "Optimal Data-Driven Modelling of a Microbial Fuel Cell".
targets:
  Voltage (V): {goal: none, kind: voltage}  # it peaks at open circuit, where no power flows
  Power density (mW/m2):  # P = j V
    goal: maximize
    kind: power_density
    product: [Current density (mA/m2), Voltage (V)]
columns:
  sweep: Current density (mA/m2)
  split: Split
  ignore: [Published prediction]
validation:
  by: rows  # as the paper's split is: it takes points from every curve
