"""Kedro's project settings."""

import warnings

from redoxlab.project.context import StudyContext
from redoxlab.project.hooks import RunHooks
from redoxlab.project.loader import StudyConfigLoader

# Kedro 1.7 calls a function that OmegaConf 2.4 deprecates. Users can do nothing about it.
warnings.filterwarnings("ignore", "register_new_resolver", module="kedro.config")

HOOKS = (RunHooks(),)
DISABLE_HOOKS_FOR_PLUGINS = ("kedro-telemetry",)
CONTEXT_CLASS = StudyContext
CONFIG_LOADER_CLASS = StudyConfigLoader
CONFIG_LOADER_ARGS = {
    "base_env": "base",
    "default_run_env": "local",
    # By default one key in conf/local would wipe its siblings in conf/base.
    "merge_strategy": {"parameters": "soft"},
}
