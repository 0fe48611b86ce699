"""A tournament's settings, from what an operator wrote."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Final

from dealerd.api.v1 import tournaments_pb2 as pb
from dealerd.api.v1.ledger_pb2 import Currency
from dealerd.formats.game_messages import LIMIT_NUMBERS
from dealerd_services.cli.common.amounts import find_currency, parse_amount
from dealerd_services.cli.common.datetimes import parse_datetime
from dealerd_services.cli.config_files.reader import ConfigReader, read_toml

KEYS: Final = (
    *("name", "game", "limit", "seats", "players", "min_players", "start", "repeat"),
    *("currency", "buy_in", "fee", "guarantee", "payouts", "cross_table_tie"),
    *("structure", "starting_stack", "level", "late_registration_levels", "re_entries"),
    *("rebuy", "add_on", "options", "timing"),
)
_LEVEL_KEYS: Final = ("blinds", "ante", "minutes", "seconds", "hands", "break_minutes")
_PRICE_KEYS: Final = ("cost", "fee", "chips")
_MOST_SECONDS: Final = 2**31


def tournament_config(form: ConfigReader, currencies: Sequence[Currency]) -> pb.TournamentConfig:
    currency = find_currency(form.text("currency", "PLAY"), currencies)
    form.text("players", None)
    config = pb.TournamentConfig(
        name=form.text("name"),
        game_id=form.text("game", "holdem").lower(),
        limit=LIMIT_NUMBERS[form.limit()],
        options=form.part("options", None).texts(),
        table_seats=form.count("seats"),
        timing=form.timing(),
        currency=currency.code,
        buy_in=form.amount("buy_in", currency) or 0,
        fee=form.amount("fee", currency) or 0,
        guarantee=form.amount("guarantee", currency) or 0,
        min_players=form.count("min_players"),
        max_players=form.count("players"),
        late_registration_levels=form.count("late_registration_levels"),
        re_entries=form.count("re_entries"),
        payout_basis_points=[
            form.basis_points("payouts", share)
            for item in form.items("payouts")
            for share in re.split(r"[/,]", str(item))
        ],
        cross_table_tie=form.switch("cross_table_tie"),
        repeat=form.switch("repeat"),
    )
    _set_structure(config, form)
    if "start" in form:
        config.start_time.FromDatetime(_start(form))
    if "rebuy" in form:
        rebuy = form.part("rebuy", (*_PRICE_KEYS, "levels", "limit", "decision_seconds"))
        _set_price(config.rebuy, rebuy, currency)
        config.rebuy.levels, config.rebuy.limit = rebuy.count("levels"), rebuy.count("limit")
        config.rebuy.decision_seconds = rebuy.seconds("decision_seconds")
    if "add_on" in form:
        add_on = form.part("add_on", (*_PRICE_KEYS, "level"))
        _set_price(config.add_on, add_on, currency)
        config.add_on.level = add_on.count("level")
    return config


def _start(form: ConfigReader) -> datetime:
    written = form.text("start")
    if not written.startswith("+"):
        return parse_datetime(written, f"{form.place}start")
    wait = ConfigReader({"start": written[1:]}, None).seconds("start")
    return datetime.now(UTC) + timedelta(seconds=wait)


def _set_price(
    terms: pb.RebuyTerms | pb.AddOnTerms, form: ConfigReader, currency: Currency
) -> None:
    terms.cost = parse_amount(form.text("cost", None), currency, f"{form.place}cost")
    terms.fee = form.amount("fee", currency) or 0
    terms.chips = form.amount("chips") or 0


def _set_structure(config: pb.TournamentConfig, form: ConfigReader) -> None:
    """A ready-made one by name, one in a file of its own, or levels in this form."""
    named = form.text("structure")
    if named and ("level" in form or "starting_stack" in form):
        raise form.fault("structure", "cannot be given together with level or starting_stack")
    if named.lower().endswith(".toml"):
        form = ConfigReader(read_toml(Path(named)), ("starting_stack", "level"), named)
    elif "level" not in form and "starting_stack" not in form:
        config.structure_id = named.lower()
        return
    form.text("starting_stack", None)
    config.structure.starting_stack = form.amount("starting_stack") or 0
    config.structure.SetInParent()
    for number, values in enumerate(form.items("level"), 1):
        config.structure.levels.append(
            _level(ConfigReader(values, _LEVEL_KEYS, f"{form.place}level {number}"))
        )


def _level(form: ConfigReader) -> pb.BlindLevel:
    *small, big = (
        ConfigReader({"blinds": part}, None, form.place.removesuffix(": ")).amount("blinds")
        for part in form.text("blinds", None).split("/")
    )
    if len(small) > 1:
        raise form.fault("blinds", "must be like 50/100, or the big blind alone")
    return pb.BlindLevel(
        small_blind=small[0] if small else None,
        big_blind=big or 0,
        ante=form.amount("ante"),
        seconds=min(60 * form.count("minutes") + form.count("seconds"), _MOST_SECONDS),
        hands=form.count("hands"),
        break_seconds=min(60 * form.count("break_minutes"), _MOST_SECONDS),
    )
