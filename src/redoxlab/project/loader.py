"""The config loader. It is not a hook, because kedro-viz runs without hooks."""

from pathlib import Path
from typing import Any

from kedro.config import OmegaConfigLoader

from redoxlab.project.study_files import load_study


class StudyConfigLoader(OmegaConfigLoader):
    """Gives the nodes one checked parameter, `study`, and the catalog its paths."""

    def __init__(
        self,
        conf_source: str | Path,
        env: str | None = None,
        runtime_params: dict[str, Any] | None = None,
        **options: Any,
    ) -> None:
        # The overrides bypass OmegaConf, which would read "${...}" in a user's text.
        super().__init__(conf_source, env, {}, **options)
        conf = Path(conf_source).resolve()
        self.study, self.study_dir = load_study(conf, self["parameters"], runtime_params or {})
        settings = self.study.model_dump(mode="json")
        self["parameters"] = {"study": settings}
        paths = {
            "study_dir": self.study_dir.as_posix(),
            "download_dir": (self.study.output_dir / "downloads").as_posix(),
            "data_path": settings["data"]["path"],
            "prediction_path": settings["prediction"]["path"],
        }
        self["globals"] = {
            "download": settings["data"]["download"],
            **{name: path and path.replace("${", r"\${") for name, path in paths.items()},
        }
