"""Generate the Python for the contracts: `generate_protos.py [--check] [NAME...]`."""

import argparse
import os
import sys
import tempfile
from importlib.resources import files
from pathlib import Path

from grpc_tools import protoc

ROOT = Path(__file__).resolve().parent.parent
PACKAGE = Path("dealerd/api/v1")


def generate(sources: list[Path]) -> dict[str, str]:
    """The generated files by name. Only contracts with a service get gRPC stubs."""
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    includes = [f"-I{ROOT / 'protos'}", f"-I{files('grpc_tools') / '_proto'}"]
    services = [source for source in sources if "\nservice " in source.read_text()]
    with tempfile.TemporaryDirectory() as out:
        for plugins, inputs in (
            (("python", "mypy"), sources),
            (("grpc_python", "mypy_grpc"), services),
        ):
            outputs = [f"--{plugin}_out={'quiet:' * ('mypy' in plugin)}{out}" for plugin in plugins]
            if inputs and protoc.main(["protoc", *includes, *outputs, *map(str, inputs)]):
                sys.exit("protoc failed")
        return {path.name: path.read_text() for path in (Path(out) / PACKAGE).iterdir()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="compare, and write nothing")
    parser.add_argument("names", nargs="*", help="only these contracts, such as `wallet`")
    arguments = parser.parse_args()

    sources = sorted((ROOT / "protos" / PACKAGE).glob("*.proto"))
    if arguments.names:
        sources = [source for source in sources if source.stem in arguments.names]
    fresh = generate(sources)
    target = ROOT / "libs" / PACKAGE
    present = {path.name: path.read_text() for path in target.glob("*_pb2*")}
    stale = [name for name, text in fresh.items() if present.get(name) != text]
    orphans = [] if arguments.names else [name for name in present if name not in fresh]

    if arguments.check:
        if stale or orphans:
            sys.exit(f"out of date, run `make protos`: {', '.join(sorted(stale + orphans))}")
        return
    for name in stale:
        (target / name).write_text(fresh[name])
    for name in orphans:
        (target / name).unlink()


if __name__ == "__main__":
    main()
