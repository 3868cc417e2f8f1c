version: 1
disable_existing_loggers: false

formatters:
  plain:
    format: "%(message)s"

handlers:
  console:
    class: logging.StreamHandler
    formatter: plain
    stream: ext://sys.stdout

loggers:
  redoxlab: {level: INFO}
  kedro: {level: WARNING}
  # These repeat the error that ends a run, and advise resuming it, which would be refused.
  kedro.pipeline.node: {level: CRITICAL}
  kedro.runner: {level: ERROR}
  # This one warns on every run that names its pipelines.
  kedro_viz.integrations.kedro.run_hooks: {level: ERROR}

root:
  handlers: [console]
