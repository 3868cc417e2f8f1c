# Every entry that a run writes is versioned, with the run's id as its version.
# The study loader sets the globals.

table_file:
  type: redoxlab.project.datasets.tables.RecordsDataset
  paths: ${globals:data_paths}
  download: ${globals:download}
  download_dir: ${globals:download_dir}
  metadata: {kedro-viz: {layer: raw}}

prediction_file:
  type: redoxlab.project.datasets.tables.TableFileDataset
  setting: prediction.path
  path: ${globals:prediction_path}
  metadata: {kedro-viz: {layer: raw}}

candidates_file:
  type: redoxlab.project.datasets.tables.OptionalFileDataset
  setting: optimization.candidates
  path: ${globals:candidates_path}
  metadata: {kedro-viz: {layer: raw}}

raw_table:
  type: redoxlab.project.datasets.cleaned.RawTableDataset
  filepath: ${globals:study_dir}/02_intermediate/raw_table
  versioned: true
  metadata: {kedro-viz: {layer: intermediate}}

clean_table:
  type: redoxlab.project.datasets.cleaned.CleanTableDataset
  filepath: ${globals:study_dir}/03_primary/clean_table
  versioned: true
  metadata: {kedro-viz: {layer: primary}}

schema:
  type: redoxlab.project.datasets.stage.SchemaDataset
  filepath: ${globals:study_dir}/03_primary/schema.json
  versioned: true
  metadata: {kedro-viz: {layer: primary}}

splits:
  type: redoxlab.project.datasets.cleaned.SplitsDataset
  filepath: ${globals:study_dir}/03_primary/splits.parquet
  versioned: true
  metadata: {kedro-viz: {layer: model_input}}

search_space:
  type: redoxlab.project.datasets.stage.PreviewedStageDataset
  filepath: ${globals:study_dir}/03_primary/search_space.pkl
  versioned: true
  metadata: {kedro-viz: {layer: model_input}}

# For people to look at. No node reads these, so they belong to no layer.
long_table:
  type: redoxlab.project.datasets.tables.CsvDataset
  filepath: ${globals:study_dir}/02_intermediate/long_table.csv
  versioned: true

training_table:
  type: redoxlab.project.datasets.tables.CsvDataset
  filepath: ${globals:study_dir}/05_model_input/training_table.csv
  versioned: true

test_table:
  type: redoxlab.project.datasets.tables.CsvDataset
  filepath: ${globals:study_dir}/05_model_input/test_table.csv
  versioned: true

without_outliers_table:
  type: redoxlab.project.datasets.tables.CsvDataset
  filepath: ${globals:study_dir}/05_model_input/without_outliers_table.csv
  versioned: true

imputed_table:
  type: redoxlab.project.datasets.tables.CsvDataset
  filepath: ${globals:study_dir}/05_model_input/imputed_table.csv
  versioned: true

label_encoded_table:
  type: redoxlab.project.datasets.tables.CsvDataset
  filepath: ${globals:study_dir}/05_model_input/label_encoded_table.csv
  versioned: true

one_hot_table:
  type: redoxlab.project.datasets.tables.CsvDataset
  filepath: ${globals:study_dir}/05_model_input/one_hot_table.csv
  versioned: true

scaled_table:
  type: redoxlab.project.datasets.tables.CsvDataset
  filepath: ${globals:study_dir}/05_model_input/scaled_table.csv
  versioned: true

searches:
  type: redoxlab.project.datasets.stage.StageDataset
  filepath: ${globals:study_dir}/06_models/searches.pkl
  versioned: true
  metadata: {kedro-viz: {layer: models}}

comparisons:
  type: redoxlab.project.datasets.stage.StageDataset
  filepath: ${globals:study_dir}/06_models/comparisons.pkl
  versioned: true
  metadata: {kedro-viz: {layer: models}}

assessments:
  type: redoxlab.project.datasets.stage.AssessmentsDataset
  filepath: ${globals:study_dir}/06_models/assessments.json
  versioned: true
  metadata: {kedro-viz: {layer: models}}

model:
  type: redoxlab.project.datasets.model.ModelDataset
  filepath: ${globals:study_dir}/06_models/model
  versioned: true
  metadata: {kedro-viz: {layer: models}}

fold_importance:
  type: redoxlab.project.datasets.stage.StageDataset
  filepath: ${globals:study_dir}/06_models/fold_importance.pkl
  versioned: true
  metadata: {kedro-viz: {layer: models}}

metrics:
  type: redoxlab.project.datasets.tables.CsvDataset
  filepath: ${globals:study_dir}/07_model_output/metrics.csv
  versioned: true
  metadata: {kedro-viz: {layer: model_output}}

swarm_result:
  type: redoxlab.project.datasets.stage.PreviewedStageDataset
  filepath: ${globals:study_dir}/07_model_output/swarm_result.pkl
  versioned: true
  metadata: {kedro-viz: {layer: model_output}}

front_result:
  type: redoxlab.project.datasets.stage.StageDataset
  filepath: ${globals:study_dir}/07_model_output/front_result.pkl
  versioned: true
  metadata: {kedro-viz: {layer: model_output}}

recommendations:
  type: redoxlab.project.datasets.stage.StageDataset
  filepath: ${globals:study_dir}/07_model_output/recommendations.pkl
  versioned: true
  metadata: {kedro-viz: {layer: model_output}}

optima:
  type: redoxlab.project.datasets.tables.CsvDataset
  filepath: ${globals:study_dir}/07_model_output/optima.csv
  versioned: true
  metadata: {kedro-viz: {layer: model_output}}

pareto:
  type: redoxlab.project.datasets.tables.CsvDataset
  filepath: ${globals:study_dir}/07_model_output/pareto.csv
  versioned: true
  metadata: {kedro-viz: {layer: model_output}}

next_experiments:
  type: redoxlab.project.datasets.tables.CsvDataset
  filepath: ${globals:study_dir}/07_model_output/next_experiments.csv
  versioned: true
  metadata: {kedro-viz: {layer: model_output}}

explanations:
  type: redoxlab.project.datasets.stage.StageDataset
  filepath: ${globals:study_dir}/07_model_output/explanations.pkl
  versioned: true
  metadata: {kedro-viz: {layer: model_output}}

residuals:
  type: redoxlab.project.datasets.tables.ParquetDataset
  filepath: ${globals:study_dir}/07_model_output/residuals.parquet
  versioned: true
  metadata: {kedro-viz: {layer: model_output}}

measurements:  # a clean table, or an instrument's readings
  type: MemoryDataset
  copy_mode: assign
  metadata: {kedro-viz: {layer: primary}}

measured:
  type: redoxlab.project.datasets.stage.StageDataset
  filepath: ${globals:study_dir}/07_model_output/measured.pkl
  versioned: true
  metadata: {kedro-viz: {layer: model_output}}

predicted_curves:
  type: MemoryDataset
  copy_mode: assign
  metadata: {kedro-viz: {layer: model_output}}

what_if:
  type: redoxlab.project.datasets.stage.StageDataset
  filepath: ${globals:study_dir}/07_model_output/what_if.pkl
  versioned: true
  metadata: {kedro-viz: {layer: model_output}}

predictions:
  type: redoxlab.project.datasets.tables.CsvDataset
  filepath: ${globals:study_dir}/07_model_output/predictions.csv
  versioned: true
  metadata: {kedro-viz: {layer: model_output}}

prediction_findings:
  type: redoxlab.project.datasets.tables.CsvDataset
  filepath: ${globals:study_dir}/07_model_output/prediction_findings.csv
  versioned: true
  metadata: {kedro-viz: {layer: model_output}}

description:
  type: redoxlab.project.datasets.tables.ParquetDataset
  filepath: ${globals:study_dir}/07_model_output/description.parquet
  versioned: true
  metadata: {kedro-viz: {layer: model_output}}

correlations:
  type: redoxlab.project.datasets.tables.ParquetDataset
  filepath: ${globals:study_dir}/07_model_output/correlations.parquet
  versioned: true
  metadata: {kedro-viz: {layer: model_output}}

statistics:
  type: redoxlab.project.datasets.tables.CsvDataset
  filepath: ${globals:study_dir}/08_reporting/statistics.csv
  versioned: true
  metadata: {kedro-viz: {layer: reporting}}

findings:
  type: redoxlab.project.datasets.tables.CsvDataset
  filepath: ${globals:study_dir}/08_reporting/findings.csv
  versioned: true
  metadata: {kedro-viz: {layer: reporting}}

conditions_table:
  type: redoxlab.project.datasets.tables.CsvDataset
  filepath: ${globals:study_dir}/08_reporting/conditions.csv
  versioned: true
  metadata: {kedro-viz: {layer: reporting}}

comparisons_table:
  type: redoxlab.project.datasets.tables.CsvDataset
  filepath: ${globals:study_dir}/08_reporting/comparisons.csv
  versioned: true
  metadata: {kedro-viz: {layer: reporting}}

cycles_table:
  type: redoxlab.project.datasets.tables.CsvDataset
  filepath: ${globals:study_dir}/08_reporting/cycles.csv
  versioned: true
  metadata: {kedro-viz: {layer: reporting}}

scale_up_table:
  type: redoxlab.project.datasets.tables.CsvDataset
  filepath: ${globals:study_dir}/08_reporting/scale_up.csv
  versioned: true
  metadata: {kedro-viz: {layer: reporting}}

journal:
  type: redoxlab.project.datasets.figures.FilesDataset
  filepath: ${globals:study_dir}/08_reporting/journal
  versioned: true
  metadata: {kedro-viz: {layer: reporting}}

document:
  type: redoxlab.project.datasets.tables.DocumentDataset
  filepath: ${globals:study_dir}/08_reporting/report.docx
  versioned: true
  metadata: {kedro-viz: {layer: reporting}}

"{kind}_figures":
  type: redoxlab.project.datasets.figures.FiguresDataset
  filepath: ${globals:study_dir}/08_reporting/{kind}_figures
  versioned: true
  metadata: {kedro-viz: {layer: reporting}}

results:  # all of the above, gathered for the tables, the figures and the page
  type: MemoryDataset
  copy_mode: assign
  metadata: {kedro-viz: {layer: reporting}}

summary:
  type: json.JSONDataset
  filepath: ${globals:study_dir}/08_reporting/summary.json
  versioned: true
  save_args: {allow_nan: false}
  metadata: {kedro-viz: {layer: reporting}}

workbook:
  type: redoxlab.project.datasets.tables.WorkbookDataset
  filepath: ${globals:study_dir}/08_reporting/results.xlsx
  versioned: true
  metadata: {kedro-viz: {layer: reporting}}

report:
  type: text.TextDataset
  filepath: ${globals:study_dir}/08_reporting/report.html
  versioned: true
  fs_args:
    open_args_load: {mode: r, encoding: utf-8}
    open_args_save: {mode: w, encoding: utf-8}
  metadata: {kedro-viz: {layer: reporting}}
