reporting:
  shap_rows: 300  # at most this many rows are explained
  surfaces: 3     # response surfaces for each target
