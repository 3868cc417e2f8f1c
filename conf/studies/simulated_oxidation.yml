title: Oxidation on carbon anodes (simulated)
data:
  path: ../../data/01_raw/simulated_oxidation.csv
  simulated: true
  description: Runs from a seeded kinetic model, with gaps and a few slips put in.
targets:
  Removal Efficiency(%): {goal: maximize, kind: removal}
columns:
  time: Reaction time (min)
  source: Source
  roles:  # the units are in the headers
    current_density: Current density (mA/cm²)
    area: Effective area (cm²)
    volume: Reactor volume (mL)
optimization:
  context: [Pollutant, Pollutant Concentration (mg/L)]
  steps: {Initial pH: 0.1, Reaction time (min): 1}
