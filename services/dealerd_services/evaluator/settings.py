"""The evaluator's settings."""

from dealerd.runtime.settings import ServerSettings


class EvaluatorSettings(ServerSettings):
    pass
