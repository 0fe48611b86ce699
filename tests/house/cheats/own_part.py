"""Cheats with the player's own prompts and actions."""

from dealerd.api.v1 import table_service_pb2 as api
from dealerd.api.v1.prompts_pb2 import Action, AdvanceAction
from dealerd.api.v1.updates_pb2 import TableUpdate
from tests.house.cheats.plays import cheat, to_the_river
from tests.house.script import script_of
from tests.support.club import passive_action
from tests.support.memory_table import MemoryTable


def with_last_action(change):
    """p1 calls a bet on the river, as the table has it. `change` gives what they really sent."""
    with MemoryTable() as table:
        to_the_river(table)
        table.play_until_turn_of(2)
        table.play("raise 500, call")
        script = script_of(table)
    place = max(n for n, step in enumerate(script.steps) if isinstance(step, api.ActRequest))
    script.steps[place : place + 1] = change(script.steps[place])
    return script


@cheat("caught", "another action than the one you sent")
def turns_a_fold_into_a_call():
    def fold(request):
        return [api.ActRequest(prompt_id=request.prompt_id, action=Action(fold=True))]

    return with_last_action(fold)


@cheat("unchecked", "not sent from here")
def calls_for_the_player():
    return with_last_action(lambda request: [])


@cheat("caught", "other choices")
def understates_the_price_of_a_call():
    script = with_last_action(lambda request: [request])
    prompts = [part.prompt for update in script.updates for part in update.private]
    next(prompt for prompt in prompts if prompt.call == 500).call = 5
    return script


def timed_out_on_the_river():
    with MemoryTable() as table:
        to_the_river(table)
        table.play_until_turn_of(2)
        table.play("raise 500")
        prompt_id = table.prompt(1).id
        table.let_time_out(1)
        return script_of(table), prompt_id


@cheat("unchecked", "though you had sent an action")
def ignores_a_call():
    script, prompt_id = timed_out_on_the_river()
    call = api.ActRequest(prompt_id=prompt_id, action=Action(call=True))
    script.steps.insert(script.place_of("timed_out"), call)
    return script


@cheat("unchecked", "did not see your clock run")
def times_the_player_out_at_once():
    script, _ = timed_out_on_the_river()
    for update in script.updates:
        update.time.CopyFrom(script.steps[0].time)
    return script


@cheat("unchecked", "did not see your clock run")
def times_the_player_out_without_asking():
    with MemoryTable() as table:
        table.play_until_turn_of(1)
        table.let_time_out(1)
        script = script_of(table)
    for part in (part for update in script.updates for part in update.private):
        part.ClearField("prompt")
    return script


@cheat("unchecked", "did not see your clock run")
def hides_the_prompt_by_naming_no_turn():
    script, prompt_id = timed_out_on_the_river()
    for update in script.updates:
        if any(turn.prompt_id == prompt_id for turn in update.turns.turns):
            del update.turns.turns[:]
    return script


def asked_again(script, prompt_id):
    """An update with the same prompt under another id."""
    [asking] = [u for u in script.updates for part in u.private if part.prompt.id == prompt_id]
    again = TableUpdate(table_id=script.table_id, time=asking.time)
    again.private.add(player_id="p1", seat=1, prompt=asking.private[0].prompt).prompt.id = 900
    again.turns.turns.add(seat=1, prompt_id=900)
    return again


@cheat("caught", "ids of your prompts")
def ignores_a_call_by_asking_again():
    script, prompt_id = timed_out_on_the_river()
    call = api.ActRequest(prompt_id=prompt_id, action=Action(call=True))
    place = script.place_of("timed_out")
    script.steps[place:place] = [call, asked_again(script, prompt_id)]
    return script.renumbered()


def with_an_old_answer(hands):
    """p1 folds to a bet, under the id of a prompt that they had answered with a call."""
    with MemoryTable() as table:
        for _ in range(hands - 1):
            table.finish()
        table.play("call")
        table.play_until_turn_of(2)
        table.play("raise 500, call")
        table.finish()
        script = script_of(table)
    old, *_, last = [s for s in script.steps if isinstance(s, api.ActRequest) and s.action.call]
    for update in script.updates:
        for part in update.private:
            if part.prompt.id == last.prompt_id:
                part.prompt.id = old.prompt_id
        if last.prompt_id in update.answered_prompt_ids:
            update.answered_prompt_ids[:] = [old.prompt_id]
    last.CopyFrom(api.ActRequest(prompt_id=old.prompt_id, action=Action(fold=True)))
    return script


@cheat("caught", "ids of your prompts")
def plays_an_answer_of_this_hand_again():
    return with_an_old_answer(hands=1)


@cheat("caught", "")
def plays_an_answer_of_the_last_hand_again():
    return with_an_old_answer(hands=2)


@cheat("unchecked", "though you had sent an action")
def plays_a_choice_in_advance_over_a_later_call():
    with MemoryTable() as table:
        to_the_river(table)
        table.play_until_turn_of(2)
        seen, action = table.views[-1].sequence, AdvanceAction(check_or_fold=True)
        table.note_sent("p1", api.ActInAdvanceRequest(seen_sequence=seen, action=action))
        table.play("raise 500, fold")
        script = script_of(table)
    [step for step in script.steps if isinstance(step, api.ActRequest)][-1].action.call = True
    return script


def with_other_cards_taken(game, count):
    """p1 names their last cards. The house takes the first, and does not say which it took."""
    with MemoryTable(game) as table:
        while not (table.turn() == 1 and table.prompt().HasField("cards")):
            table.act(passive_action(table.prompt()))
        held = list(table.prompt().cards.candidates)
        table.act(Action(cards={"names": held[:count]}))
        table.finish()
        script = script_of(table)
    sent = (step for step in script.steps if isinstance(step, api.ActRequest))
    next(each for each in sent if each.action.cards.names).action.cards.names[:] = held[-count:]
    for update in script.updates:
        for part in update.private:
            for secret in list(part.secrets):
                event = update.events[secret.event_index]
                if 1 in (event.cards_discarded.seat, event.cards_passed.from_seat):
                    part.secrets.remove(secret)
    return script


@cheat("caught", "not opened")
def discards_other_cards():
    return with_other_cards_taken("five-card-draw", 2)


@cheat("caught", "not opened")
def passes_other_cards():
    return with_other_cards_taken("anaconda", 3)
