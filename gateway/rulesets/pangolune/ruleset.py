"""Pangolune, as the gateway sees it: commands ride in ordinary letters, and are answered in their thread."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from gateway.game.cast.members import Member, Staff
from gateway.game.commands.staff import send_today
from gateway.game.commands.table import Word, a_control, a_player, help_for, send_staff_help
from gateway.game.letters.recipients import Message
from gateway.game.outbox.notices import send
from gateway.game.ruleset import Deed, Outcome, Panel, Ruleset, Submission
from gateway.game.work import Work
from gateway.mail.message import Section
from gateway.mail.typed import Said
from gateway.rulesets.pangolune import combat, overview
from gateway.rulesets.pangolune.command_run import CommandRun, House, Setting, players_on
from gateway.rulesets.pangolune.commands import (
    CHARACTER,
    FOR_APPROVAL,
    HELP,
    SCENE,
    SCENE_LETTER,
    SHEET,
    STATUS,
    WELCOME,
    announce,
    perform,
    refuse,
    rehearse,
    sheet_values,
    tell_aside,
)
from gateway.rulesets.pangolune.sheets import adventurer, masters, save, whole_party
from gateway.store.tables.inbox import Fate
from gateway.store.tables.letters import Kind, Letter
from gateway.store.tables.pangolune import Approval
from rules.pangolune.commands import Command, Verb, read_commands
from rules.pangolune.grammar import read_spoken_checks
from rules.pangolune.names import Objection
from rules.pangolune.sheet import Form, fill_in, read_form
from rules.phrases import listed


def form_in(submission: Submission) -> Form:
    """Return the form, from the new text or the quote. Ours are blank, so quoted answers are the player's."""
    form = read_form(submission.mail.new_text)
    if not form and (WELCOME.matches(submission.parent) or SHEET.matches(submission.parent)):
        return read_form(submission.mail.text_of(Section.QUOTED))
    return form


def take_form(work: Work, submission: Submission, form: Form) -> bool:
    """Save a form and answer its writer. Return whether the MC now has a whole sheet to approve."""
    one, fault = adventurer(work, submission.writer), ""
    try:
        if one.approved:
            raise Objection("sheet_closed")
        if not form:
            raise Objection("no_form")
        sheet = fill_in(one.sheet, form)
        one = replace(one, sheet=sheet, approval=Approval.UNFINISHED if sheet.lacks else Approval.WAITING)
        save(work, one)
    except Objection as objection:
        fault = work.say(objection.sentence)
    send(work, SHEET, sheet_values(work, one.member, fault), [one.member], answering=submission)
    if fault or one.approval is not Approval.WAITING:
        return False
    values = {"one": one, "written": submission.mail.new_text}
    for master in masters(work.cast):
        send(work, FOR_APPROVAL, values, [master], about_id=one.member.id)
    return True


def _answer(work: Work, submission: Submission, word: str) -> None:
    writer = submission.writer
    player = None if writer.is_control else writer
    values = {
        "party": [one for one in whole_party(work) if player in (None, one.member)],
        "checks": overview.open_checks(work, player),
        "combats": overview.running_combats(work, player),
        **help_for(work, writer),
    }
    send(work, HELP if word == "HELP" else STATUS, values, [writer], answering=submission)


def _answer_player(work: Work, submission: Submission, said: Said, _: None) -> Outcome | None:
    """Answer STATUS or HELP, unless more than a name follows it: then it is story or a command."""
    if said.says_more or read_commands(said.below) or read_form(said.below) or not submission.writer.active:
        return None
    _answer(work, submission, said.phrase)
    return Outcome(Fate.ANSWERED)


def _answer_master(work: Work, message: Message, said: Said, _: None) -> Outcome:
    """Answer the MC, and add the gateway's own answer unless that would only say that nothing waits."""
    usual = send_staff_help if said.phrase == "HELP" else partial(send_today, if_empty=False)
    outcome = usual(work, message, said, None)
    _answer(work, message, said.phrase)
    return outcome


class Pangolune(Ruleset[Work]):
    title = "Pangolune"
    house_model = House
    contact_locks = False
    has_dice = True
    keeps_secrets = False
    mail_words = (
        Word(("STATUS",), a_player, "pangolune/help_status", _answer_player),
        Word(("HELP",), a_player, "pangolune/help_help", _answer_player),
        Word(("STATUS", "HELP"), a_control, "", _answer_master),
    )

    def welcome(self, work: Work, player: Member) -> None:
        others = [member for member in work.cast.players if member != player]
        values = {"others": others, "masters": masters(work.cast), "one": adventurer(work, player)}
        send(work, WELCOME, values, [player])

    def today(self, work: Work, me: Staff, region: str | None) -> list[Panel]:
        return overview.panels(work)

    def chronicle(self, work: Work, player: Member) -> Iterable[Deed]:
        sheet = adventurer(work, player).sheet
        lines = [work.sentence("pangolune/deed_skill", skill=skill) for skill in sheet.skills]
        lines += [work.sentence("pangolune/deed_knife", knife=knife) for knife in sheet.knives]
        lines += [work.sentence("pangolune/deed_trait", trait=trait) for trait in sheet.traits]
        label, title = work.sentence("pangolune/deed_label"), work.sentence("pangolune/deed_title")
        return [Deed(None, label, title, changes=lines)] if lines else []

    def go_on_without(self, work: Work, member: Member) -> str:
        told = []
        for row, fight in combat.combats_in_play(work):
            if member.id in (fight.mover.character_id, fight.mover.npc_id) and len(fight.order) > 1:
                scene = Setting(work.session.get(Letter, row.letter_id) if row.letter_id else None)
                run = CommandRun(work, work.game.dice, member, scene)
                with suppress(Objection):  # A scene that is paused is sent nothing.
                    combat.drop_mover(run, row, fight)
                    announce(run)
                    told.append(fight.without(fight.mover).mover.name)
        return f"It was their move, so the scene has been told that {listed(told)} is next." if told else ""

    def readdress(self, work: Work, submission: Submission) -> list[Member]:
        """A reply to an announcement is for the scene, and the MC's to a sheet is for its player."""
        writer, parent = submission.writer, submission.parent
        if parent and SCENE.matches(parent):
            return [*sorted(players_on(work, parent), key=lambda one: one.id), *masters(work.cast)]
        if writer.is_control:
            about = _sheet_answered(work, submission)
            return [about] if about else []
        return [] if _is_making_a_character(work, submission) else masters(work.cast)

    def submit(self, work: Work, submission: Submission) -> Outcome | None:
        writer = submission.writer
        if writer.is_control:
            return self._obey_in_private(work, submission)
        if writer.is_player and take_form(work, submission, form_in(submission)):
            return (
                None if submission.mail.content.attachments else Outcome(Fate.ENTERED, "A character sheet.")
            )
        return None

    def screen(self, work: Work, submission: Submission, readers: list[Member]) -> Outcome | None:
        commands = _commands_in(submission)
        if not commands:
            return None
        setting = _setting(work, submission, readers)
        faults = rehearse(work, submission.writer, setting, commands)
        if any(fault.stops_letter for fault in faults):
            return refuse(work, submission, faults, setting.scene, relayed=False)
        return None

    def follow(self, work: Work, submission: Submission, letter: Letter) -> None:
        writer = submission.writer
        if commands := _commands_in(submission):
            setting = _setting(work, submission, players_on(work, letter), letter)
            # Some faults let the story through, and the game may have moved on while the letter was held.
            if faults := rehearse(work, writer, setting, commands):
                refuse(work, submission, faults, letter, relayed=True)
                return
            run = perform(work, writer, setting, commands)
            if run.asides:
                tell_aside(work, submission, run.asides, run.announcement or letter)
        elif writer.is_player and not submission.inbound.submitted:
            # A form sent to the MC, instead of in reply to the welcome.
            form = form_in(submission)
            if form and not adventurer(work, writer).approved:
                take_form(work, submission, form)
        _mention_no_verdict(work, submission)

    def _obey_in_private(self, work: Work, submission: Submission) -> Outcome:
        """Obey the MC's mail to `orders@`. It reaches no player, so any story in it is handed back."""
        commands, setting = _commands_in(submission), _setting(work, submission, [])
        if faults := rehearse(work, submission.writer, setting, commands):
            return refuse(work, submission, faults, setting.scene, relayed=False)
        run = perform(work, submission.writer, setting, commands)
        written = submission.mail.new_text
        lines = sum(bool(line.strip()) for line in written.splitlines())
        only_commands = run.summary and lines <= sum(1 + len(one.overflow) for one in commands)
        unsent = "" if only_commands else written
        tell_aside(work, submission, run.summary, run.announcement or setting.scene, unsent)
        return Outcome(Fate.ENTERED if run.summary else Fate.ANSWERED)


def _commands_in(submission: Submission) -> list[Command]:
    commands = read_commands(submission.mail.new_text)
    if commands and submission.writer.is_player and form_in(submission):
        # On a player's form, KNIFE is a label.
        return [command for command in commands if command.verb is not Verb.KNIFE]
    # An MC who also writes CHECK is saying the same thing twice.
    if submission.writer.is_control and not any(command.verb is Verb.CHECK for command in commands):
        return commands + read_spoken_checks(submission.mail.new_text)
    return commands


def _is_making_a_character(work: Work, submission: Submission) -> bool:
    writer, parent = submission.writer, submission.parent
    if not writer.is_player or any(not one.tentative for one in _commands_in(submission)):
        return False
    if form_in(submission):
        return True
    return WELCOME.matches(parent) and not adventurer(work, writer).approved


def _sheet_answered(work: Work, submission: Submission) -> Member | None:
    character = CHARACTER.of(work, submission.parent)
    return work.cast[character.id] if character else None


def _mention_no_verdict(work: Work, submission: Submission) -> None:
    """Tell an MC who answered a sheet with only “Looks good!” that it is not approved yet."""
    about = _sheet_answered(work, submission) if submission.writer.is_control else None
    if about and adventurer(work, about).approval is Approval.WAITING:
        tell_aside(work, submission, [work.sentence("pangolune/no_verdict", who=about)], None)


def _setting(
    work: Work, submission: Submission, readers: Iterable[Member], letter: Letter | None = None
) -> Setting:
    """Return where the commands act. Those in reply to a private note about a scene act in that scene."""
    parent = submission.parent
    if SCENE_LETTER.covers(parent):
        return Setting(SCENE_LETTER.of(work, parent))
    players = frozenset(member for member in (*readers, submission.writer) if member.is_player)
    if not players and parent is None:
        return Setting()
    in_a_scene = parent is not None and (parent.kind is Kind.LETTER or SCENE.matches(parent))
    return Setting(letter or parent, players, _sheet_answered(work, submission), not in_a_scene)
