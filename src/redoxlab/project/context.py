"""Defines the context that kedro-viz and notebooks get."""

from typing import Any

from kedro.framework.context import KedroContext
from kedro.framework.project import pipelines
from kedro.io import CatalogConfigResolver, CatalogProtocol

from redoxlab.project.records import last_run_with

_NO_RUN = "no-complete-run"


class StudyContext(KedroContext):
    """Gives Kedro a catalog whose paths are those of the chosen study."""

    @property
    def catalog(self) -> CatalogProtocol:
        """Loads the last complete run, never a file of one that failed or is still going."""
        loader: Any = self.config_loader
        record = last_run_with(loader.study_dir, ["raw_table"])
        known = record.datasets if record else {}
        resolver = CatalogConfigResolver(loader["catalog"])
        written = {name for pipeline in pipelines.values() for name in pipeline.all_outputs()}
        versioned = [name for name in written if resolver.resolve_pattern(name).get("versioned")]
        return self._get_catalog(load_versions={n: known.get(n, _NO_RUN) for n in versioned})
