# The oxidation paper's protocol. Points of one curve fall on both sides of its split, so its
# scores hold for new rows only; the study "oxidation" scores new experiments.
title: Oxidation on carbon anodes, by the paper's protocol
data:
  download:
    url: https://raw.githubusercontent.com/nimasakhaee/Carbon-anode-ML/1b10aa2091c35194e0e1e6e75b54a78681316067/DATA.xlsx
    sha256: 486f1f6ff51ae0f5707482fb5109460db515142a5a0afa11e6deba5917441806
  description: Removal by oxidation on carbon anodes, from GitHub nimasakhaee/Carbon-anode-ML.
targets:
  Removal Efficiency(%): {goal: maximize, kind: removal}
columns:
  time: Reaction time (min)
cleaning:  # the authors have cleaned this table already
  outliers: none
  duplicates: none
validation:
  by: rows
modelling:
  search: grid
  forms: [plain]
  blend: false
  models:
    [xgboost, catboost, random_forest, lightgbm, linear, knn, bagging, gradient_boosting, extra_trees]
optimization:
  context: [Pollutant, Pollutant Concentration (mg/L)]
  steps: {Initial pH: 0.1, Reaction time (min): 1}
