title: A thesis chapter on two anodes (simulated)
data:
  path: ../../data/01_raw/simulated_thesis.csv
  simulated: true
targets:
  C (mg/L): {goal: minimize, kind: remaining}
  TOC (mg/L): {goal: none, kind: remaining}
description:
  price: 0.15  # of a kWh
  formula: C8H9NO2  # paracetamol
  scale_up: {volume: 1000, removal: 90, time: 120}  # in L, % and min
