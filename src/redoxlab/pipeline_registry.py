"""Registers the project's pipelines."""

from kedro.pipeline import Pipeline

from redoxlab.pipelines.data_processing.pipeline import create_pipeline as data_processing
from redoxlab.pipelines.description.pipeline import create_pipeline as description
from redoxlab.pipelines.modelling.pipeline import create_pipeline as modelling
from redoxlab.pipelines.optimization.pipeline import create_pipeline as optimization
from redoxlab.pipelines.prediction.pipeline import create_pipeline as prediction
from redoxlab.pipelines.reporting.pipeline import create_pipeline as reporting


def register_pipelines() -> dict[str, Pipeline]:
    study = {
        "data_processing": data_processing(),
        "modelling": modelling(),
        "optimization": optimization(),
        "reporting": reporting(),
    }
    others = {"description": description(), "prediction": prediction()}
    return {"__default__": sum(study.values(), Pipeline([])), **study, **others}
