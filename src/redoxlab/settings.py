"""Kedro's project settings."""

import warnings

from redoxlab.project.context import StudyContext
from redoxlab.project.hooks import RunHooks
from redoxlab.project.loader import StudyConfigLoader

# Users can do nothing about these: Kedro 1.7 with OmegaConf 2.4, and IPython 8 on Python 3.14.
warnings.filterwarnings("ignore", "register_new_resolver", module="kedro.config")
warnings.filterwarnings("ignore", "'return' in a 'finally' block", SyntaxWarning)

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
