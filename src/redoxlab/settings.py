"""Holds Kedro's project settings."""

import warnings

from redoxlab.project.context import StudyContext
from redoxlab.project.hooks import RunHooks
from redoxlab.project.loader import LOADER_ARGUMENTS, StudyConfigLoader

# Users can do nothing about these: Kedro 1.7 with OmegaConf 2.4, and IPython 8 on Python 3.14.
warnings.filterwarnings("ignore", "register_new_resolver", module="kedro.config")
warnings.filterwarnings("ignore", "'return' in a 'finally' block", SyntaxWarning)

HOOKS = (RunHooks(),)
DISABLE_HOOKS_FOR_PLUGINS = ("kedro-telemetry",)
CONTEXT_CLASS = StudyContext
CONFIG_LOADER_CLASS = StudyConfigLoader
CONFIG_LOADER_ARGS = LOADER_ARGUMENTS
