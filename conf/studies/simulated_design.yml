title: A Box-Behnken design (simulated)
data:
  path: ../../data/01_raw/simulated_design.csv
  simulated: true
targets:
  Removal (%): {goal: maximize, kind: removal}
optimization:
  bounds:
    pH: [3, 9]
    Current density (mA/cm2): [5, 45]
    Time (min): [20, 60]
  steps: {pH: 0.1, Current density (mA/cm2): 0.5, Time (min): 1}
