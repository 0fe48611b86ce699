"""The ids of a template's twins. No admin can choose one, and no tournament's table has one."""

from typing import Final

from dealerd.runtime.errors import InvalidArgument

MOST_TABLES: Final = 50
"""Of one template, itself included."""

_MARK: Final = "--twin"
LONGEST_TEMPLATE_ID: Final = 63 - len(f"{_MARK}{MOST_TABLES}")


def check_admin_may_choose(table_id: str) -> None:
    """Tournaments name their tables `<tournament>--<number>`, and twins have that mark too."""
    if "--" in table_id:
        raise InvalidArgument("ids with '--' are for tournaments' tables", field="table_id")


def twin_id(template_id: str, number: int) -> str:
    """The template is number 1, so its twins count from 2."""
    return f"{template_id}{_MARK}{number}"


def number_of(table_id: str) -> int:
    """Of a template or a twin."""
    _, mark, number = table_id.rpartition(_MARK)
    return int(number) if mark else 1


def family_ids(template_id: str) -> list[str]:
    """The template's, and those of all the twins that it can ever have had."""
    return [template_id, *(twin_id(template_id, n) for n in range(2, MOST_TABLES + 1))]
