# The table is downloaded once and checked by its hash, unless data.path is given.
title: Oxidation on carbon anodes
data:
  download:
    url: https://raw.githubusercontent.com/nimasakhaee/Carbon-anode-ML/1b10aa2091c35194e0e1e6e75b54a78681316067/DATA.xlsx
    sha256: 486f1f6ff51ae0f5707482fb5109460db515142a5a0afa11e6deba5917441806
  description: Removal by oxidation on carbon anodes, from GitHub nimasakhaee/Carbon-anode-ML.
targets:
  Removal Efficiency(%): {goal: maximize, kind: removal}
columns:
  time: Reaction time (min)
optimization:
  context: [Pollutant, Pollutant Concentration (mg/L)]
  steps: {Initial pH: 0.1, Reaction time (min): 1}
