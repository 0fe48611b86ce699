"""Real servers for every test that wants them. Each starts on first use."""

import os

# Before gRPC is imported, as in the CLI. A developer's own settings must not reach the tests.
os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")
for variable in [name for name in os.environ if name.startswith("DEALERD_")]:
    if variable != "DEALERD_CACHE":
        del os.environ[variable]

pytest_plugins = ["tests.support.fixtures"]
