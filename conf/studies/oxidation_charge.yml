# The least charge that removes 90 % of one pollutant.
title: The least charge for 90 % removal of sulfamethoxazole
data:
  download:
    url: https://raw.githubusercontent.com/nimasakhaee/Carbon-anode-ML/1b10aa2091c35194e0e1e6e75b54a78681316067/DATA.xlsx
    sha256: 486f1f6ff51ae0f5707482fb5109460db515142a5a0afa11e6deba5917441806
  description: Removal by oxidation on carbon anodes, from GitHub nimasakhaee/Carbon-anode-ML.
targets:
  Removal Efficiency(%): {kind: removal}
columns:
  time: Reaction time (min)
  roles:
    current_density: {column: Current density (mA/cm²), unit: mA/cm^2}
    # The table has two areas, and does not say which its current densities refer to.
    area: {column: Effective area (cm²), unit: cm^2}
    volume: {column: Reactor volume (mL), unit: mL}
optimization:
  fixed: {Pollutant: Sulfamethoxazole (SMX)}
  context: [Pollutant Concentration (mg/L)]
  steps: {Initial pH: 0.1, Reaction time (min): 1, Current density (mA/cm²): 0.1}
  objectives: {charge: minimize}
  constraints:
    - {terms: {Removal Efficiency(%): 1}, min: 90}
