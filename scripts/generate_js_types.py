"""Writes libs/js/types. With --check, fails if the committed files differ.

`api.d.ts` has the Connect JSON shape of the calls that `web` offers, and follows from the protos.
The other files are what TypeScript makes of the JSDoc in libs/js/src.
"""

import subprocess
import sys
import tempfile
import textwrap
from collections.abc import Iterator
from pathlib import Path

from google.protobuf.descriptor import Descriptor, EnumDescriptor, FieldDescriptor
from google.protobuf.descriptor_pb2 import FileDescriptorSet

from dealerd_services.web.gateway import player_methods

ROOT = Path(__file__).parent.parent
TYPES = ROOT / "libs/js/types"
WIDTH = 100
# Where a file's descriptor keeps its messages, enums and services, and where those keep theirs.
MESSAGES, ENUMS, SERVICES, MEMBERS = 4, 5, 6, 2

HEAD = """\
// `make generate` writes this file from protos/. It has the JSON shape of each message.
// A field is absent when it has its default value: 0, false, or empty.

/** A 64-bit whole number in decimal, since a JavaScript number cannot hold it. */
export type Int64 = string;

/** Bytes in base64. */
export type Base64 = string;

/** A moment in RFC 3339, which `Date.parse` reads. */
export type Timestamp = string;
"""
SCALARS = {
    FieldDescriptor.TYPE_BOOL: "boolean",
    FieldDescriptor.TYPE_BYTES: "Base64",
    FieldDescriptor.TYPE_DOUBLE: "number",
    FieldDescriptor.TYPE_INT32: "number",
    FieldDescriptor.TYPE_INT64: "Int64",
    FieldDescriptor.TYPE_STRING: "string",
    FieldDescriptor.TYPE_UINT32: "number",
    FieldDescriptor.TYPE_UINT64: "Int64",
}


def read_comments() -> dict[str, str]:
    """The protos' comments, by names such as `Seat`, `Seat.stack` and `TableService.Sit`."""
    command = [Path(sys.executable).with_name("buf"), "build", "--exclude-imports", "-o", "-"]
    comments = {}
    for file in FileDescriptorSet.FromString(subprocess.check_output(command, cwd=ROOT)).file:
        by_path = {tuple(at.path): at.leading_comments for at in file.source_code_info.location}
        for place, declarations, attribute in (
            (MESSAGES, file.message_type, "field"),
            (ENUMS, file.enum_type, "value"),
            (SERVICES, file.service, "method"),
        ):
            for index, declared in enumerate(declarations):
                comments[declared.name] = by_path[place, index]
                for number, member in enumerate(getattr(declared, attribute)):
                    name = f"{declared.name}.{member.name}"
                    comments[name] = by_path[place, index, MEMBERS, number]
    return comments


class ApiWriter:
    """Writes the methods that `web` offers, and the messages and enums that they reach."""

    def __init__(self) -> None:
        self._comments = read_comments()
        self._reached: dict[str, Descriptor | EnumDescriptor] = {}

    def write(self) -> str:
        blocks = [
            HEAD,
            "".join(self._methods("Calls", "The methods that answer once.", streaming=False)),
            "".join(self._methods("Streams", "The methods that go on answering.", streaming=True)),
        ]
        declared = {}
        # Declaring a message reaches the types of its fields.
        while undeclared := self._reached.keys() - declared.keys():
            for name in undeclared:
                declared[name] = "".join(self._declare(self._reached[name]))
        return "\n".join([*blocks, *(declared[name] for name in sorted(declared))])

    def _methods(self, name: str, comment: str, *, streaming: bool) -> Iterator[str]:
        yield f"/** {comment} */\nexport interface {name} {{\n"
        for _, method in player_methods():
            if method.server_streaming == streaming:
                service = method.containing_service.name
                yield self._comment(f"{service}.{method.name}", "  ")
                yield f'  "{service}/{method.name}": {{\n'
                yield f"    request: {self._reach(method.input_type)};\n"
                yield f"    response: {self._reach(method.output_type)};\n"
                yield "  };\n"
        yield "}\n"

    def _declare(self, declared: Descriptor | EnumDescriptor) -> Iterator[str]:
        name = declared.name
        yield self._comment(name)
        if isinstance(declared, EnumDescriptor):
            values = "".join(f'\n  | "{value.name}"' for value in declared.values)
            yield f"export type {name} ={values};\n"
        elif not declared.fields:
            yield f"export type {name} = Record<string, never>;\n"
        else:
            yield f"export interface {name} {{\n"
            for field in declared.fields:
                yield self._comment(f"{name}.{field.name}", "  ")
                yield f"  {field.json_name}?: {self._type_of(field)};\n"
            yield "}\n"

    def _type_of(self, field: FieldDescriptor) -> str:
        message = field.message_type
        if message and message.GetOptions().map_entry:
            return f"Record<string, {self._type_of(message.fields_by_name['value'])}>"
        if message and message.full_name == "google.protobuf.Timestamp":
            name = "Timestamp"
        elif message or field.enum_type:
            name = self._reach(message or field.enum_type)
        else:
            name = SCALARS[field.type]
        return f"{name}[]" if field.is_repeated else name

    def _reach(self, declared: Descriptor | EnumDescriptor) -> str:
        self._reached[declared.name] = declared
        return declared.name

    def _comment(self, name: str, indent: str = "") -> str:
        text = " ".join(self._comments[name].split())
        one_line = f"{indent}/** {text} */"
        if len(one_line) <= WIDTH:
            return f"{one_line}\n"
        margin = f"{indent} * "
        body = textwrap.fill(text, WIDTH, initial_indent=margin, subsequent_indent=margin)
        return f"{indent}/**\n{body}\n{indent} */\n"


def read_folder(folder: Path) -> dict[str, str]:
    return {str(path.relative_to(folder)): path.read_text() for path in folder.rglob("*.d.ts")}


def compile_declarations() -> dict[str, str]:
    """The declarations of libs/js/src. TypeScript checks the code as it writes them."""
    with tempfile.TemporaryDirectory() as folder:
        command = [ROOT / "node_modules/.bin/tsc", "--project", "libs/js", "--outDir", folder]
        if subprocess.run(command, cwd=ROOT).returncode:
            sys.exit("libs/js has type errors")
        return read_folder(Path(folder))


def main() -> None:
    check = "--check" in sys.argv
    api = ApiWriter().write()
    if not check:
        (TYPES / "api.d.ts").write_text(api)  # First, since the code is checked against it.
    fresh = {"api.d.ts": api, **compile_declarations()}
    present = read_folder(TYPES)
    stale = sorted(name for name in fresh | present if fresh.get(name) != present.get(name))
    if check and stale:
        sys.exit(f"out of date in libs/js/types, run `make generate`: {', '.join(stale)}")
    for name in stale:
        path = TYPES / name
        if name in fresh:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(fresh[name])
        else:
            path.unlink()


if __name__ == "__main__":
    main()
