"""The table of words that people mail to the gateway. A ruleset adds rows in its `mail_words`.

A new word takes one row and one handler. `obeying` reads the mail by this table, and HELP, the hints and the
staff's welcome are made from it.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

from gateway.game import notice_types
from gateway.game.cast import members
from gateway.game.cast.members import Member, Staff
from gateway.game.commands import mailboxes, questions, staff, writers
from gateway.game.letters.recipients import Message, own_tap_out
from gateway.game.notice_types import (
    ADDRESS_MOVE,
    HELD_LETTER,
    OWN_LETTER,
    OWN_TAP_OUT,
    PLEA,
    STUCK_MAIL,
    UNPROVED_MAIL,
    Topic,
)
from gateway.game.outbox.notices import send
from gateway.game.ruleset import Outcome, Ruleset
from gateway.game.safety import incoming, tap_outs
from gateway.game.work import Work
from gateway.mail.typed import Said, only_sentence
from gateway.store import letters
from gateway.store.tables.cast import Role

LONGEST_REQUEST = 40  # Characters, with its manners. This spares most lines of orders a closer look.


@dataclass(frozen=True)
class Word:
    # Its name, then any other ways to say it. Each is up to three words, in capitals.
    phrases: tuple[str, ...]
    who: Callable[[Member], bool]
    help: str  # The name of the sentence that says what it does. A word with none is never listed.
    # It is also given the row that the answered notice is about. It may raise `Refusal`, and the writer
    # is told why. Returning None passes the message on.
    handle: Callable[[Work, Message, Said, Any], Outcome | None]
    # The notices that it answers. Without any it is a request, which is made to the gateway's addresses.
    answers: Topic[Any] | None = None
    # Whether a hint should offer it for that row just now.
    applies: Callable[[Work, Any], bool] = lambda work, about: True
    # Finds the row for a message that answers no such notice, whoever it is addressed to.
    find: Callable[[Work, Message], Any] | None = None
    # How help shows what follows it, such as "A TO B". Its handler reads that from `Said.rest`.
    arguments: str = ""
    # Whether its handler is also asked about letters to other people.
    in_letters: bool = False
    # Whether its name counts anywhere in the first line, because missing it is worse than mishearing it.
    overheard: bool = False
    # Whether it also counts in a message of orders: on a line of its own, to be obeyed after them,
    among_orders: bool = False
    # or as the opening word, to be obeyed before they are read.
    above_orders: bool = False

    @property
    def name(self) -> str:
        return f"{self.phrases[0]} {self.arguments}".strip()


_AS_A_WRITER = (OWN_LETTER, UNPROVED_MAIL, ADDRESS_MOVE)


def anybody(writer: Member) -> bool:
    return True


def a_player(writer: Member) -> bool:
    return writer.is_player


def any_staff(writer: Member) -> bool:
    return writer.is_staff and writer.active


def a_control(writer: Member) -> bool:
    return writer.is_control and writer.active


def every_word(work: Work) -> tuple[Word, ...]:
    return (*work.game.ruleset.mail_words, *WORDS)


@lru_cache(maxsize=1)
def phrases_under(ruleset: Ruleset[Work]) -> frozenset[str]:
    return frozenset(phrase for word in (*ruleset.mail_words, *WORDS) for phrase in word.phrases)


def words_of(work: Work, reader: Member) -> list[Word]:
    return [word for word in every_word(work) if word.help and word.who(reader)]


def request_on(work: Work, line: str) -> str:
    """Return the phrase, if this line of a player's orders is a request and nothing more."""
    phrase = only_sentence(line).upper() if len(line) <= LONGEST_REQUEST else ""
    is_one = phrase and any(word.among_orders and phrase in word.phrases for word in every_word(work))
    return phrase if is_one else ""


def described(work: Work, words: Iterable[Word]) -> list[dict[str, str]]:
    return [{"name": word.name, "help": work.sentence(word.help)} for word in words]


def help_for(work: Work, reader: Member) -> dict[str, object]:
    """Return the values for a wording that lists this reader's words."""
    theirs = words_of(work, reader)
    return {
        "requests": described(work, (word for word in theirs if not word.answers)),
        "decisions": described(work, (word for word in theirs if word.answers not in (None, *_AS_A_WRITER))),
    }


def send_staff_help(work: Work, message: Message, said: Said, _: None) -> Outcome:
    return staff.answer(work, message, said, notice_types.STAFF_HELP, **help_for(work, message.writer))


_about_unproved_mail = partial(Word, answers=UNPROVED_MAIL, applies=mailboxes.is_unconfirmed)
_about_own_letter = partial(Word, answers=OWN_LETTER, find=writers.own_letter)
_about_held_letter = partial(Word, handle=staff.decide, answers=HELD_LETTER, applies=writers.is_held)
_about_plea = partial(Word, handle=tap_outs.settle_by_mail, answers=PLEA)
_about_stuck_mail = partial(
    Word, handle=mailboxes.answer_for_sender, answers=STUCK_MAIL, applies=mailboxes.is_unconfirmed
)


# fmt: off
WORDS = (
    Word(("REPORT",), a_player, "", incoming.take_report, in_letters=True),
    Word(("REOPEN",), a_player, "help_reopen", incoming.reopen, OWN_TAP_OUT,
         lambda work, tap_out: tap_outs.is_pausing(tap_out), own_tap_out),
    Word(("LEAVE THREAD",), a_player, "help_leave_thread", incoming.leave_thread, OWN_TAP_OUT,
         tap_outs.awaits_consent),

    _about_unproved_mail(("CONFIRM", "YES"), anybody, "help_own_up", writers.own_up),
    _about_unproved_mail(("WITHDRAW", "NO"), anybody, "help_disown", writers.disown),
    _about_unproved_mail(("NEW ADDRESS",), a_player, "help_own_address", mailboxes.own_new_address),
    Word(("CONFIRM", "YES"), a_player, "help_confirm_move", mailboxes.confirm_move, ADDRESS_MOVE),
    Word(("NEW ADDRESS",), a_player, "help_move", mailboxes.ask_to_move, arguments="YOUR-EMAIL"),
    Word(("RESEND BRIEFING", "RESEND MY BRIEFING"), a_player, "help_resend_briefing",
         questions.resend_briefing, among_orders=True),

    _about_own_letter(("CONFIRM",), anybody, "help_confirm", writers.confirm, applies=writers.can_confirm),
    _about_own_letter(("TRIM",), anybody, "help_trim_own", writers.trim, applies=writers.is_held),
    _about_own_letter(("AS",), any_staff, "help_voice", writers.choose_voice, applies=writers.lacks_voice,
                      arguments="NAME"),
    _about_own_letter(("WITHDRAW",), anybody, "help_withdraw", writers.withdraw, applies=writers.is_waiting),

    _about_held_letter(("RELEASE",), a_control, "help_release"),
    _about_held_letter(("RELEASE ALWAYS",), a_control, "help_release_always"),
    _about_held_letter(("TRIM",), a_control, "help_trim"),
    _about_held_letter(("REJECT",), a_control, "help_reject"),

    _about_plea(("PAUSE", "TAP OUT", "TAPOUT"), any_staff, "help_pause",
                applies=lambda work, plea: not plea.upheld, overheard=True),
    _about_plea(("DISMISS",), any_staff, "help_dismiss_plea", applies=lambda work, plea: not plea.ended_at),

    _about_stuck_mail(("VOUCH",), a_control, "help_vouch"),
    _about_stuck_mail(("NEW ADDRESS",), a_control, "help_vouch_and_move"),
    _about_stuck_mail(("DISMISS",), a_control, "help_dismiss_mail"),

    Word(("INTRODUCE",), any_staff, "help_introduce", staff.introduce, arguments="A TO B"),
    Word(("NEW ADDRESS",), a_control, "help_move_player", mailboxes.move_player, arguments="NAME ADDRESS"),
    Word(("STATUS",), any_staff, "help_status", staff.send_today),
    Word(("DIGEST",), a_control, "help_digest", staff.choose_copies),
    Word(("EVERY LETTER",), a_control, "help_every_letter", staff.choose_copies),
    Word(("SIGN IN", "SIGNIN", "LOG IN", "LOGIN"), any_staff, "help_sign_in", staff.sign_in),
    Word(("HELP",), any_staff, "help_help", send_staff_help),
)
# fmt: on


def unwelcomed_staff(work: Work) -> list[Staff]:
    """Return each unwelcomed person once, however many posts they hold."""
    welcomed, cast = letters.people_alerted(work.session, notice_types.STAFF_WELCOME.wording), work.cast
    return [me for each in cast.people if each not in welcomed and (me := members.staff(cast, each))]


def welcome_latecomer(work: Work, post: Member) -> bool:
    """Welcome new staff, unless nobody has been welcomed yet. Return whether they were mailed."""
    begun = bool(letters.people_alerted(work.session, notice_types.STAFF_WELCOME.wording))
    return begun and bool(welcome_staff(work, only=post))


def welcome_staff(work: Work, only: Member | None = None) -> list[Member]:
    """Mail the staff who have not been welcomed yet, and return their posts."""
    cast = work.cast
    newcomers = [me for me in unwelcomed_staff(work) if only is None or me.person_id == only.person_id]
    for me in newcomers:
        values = {
            "posts": me.posts,
            "officer": me.is_safety_officer,
            "everywhere": me.is_game_control,
            "regions": me.regions,
            "players": [player for player in cast.players if player.region in me.regions],
            "npcs": [part for part in cast.parts_of(me.person_id) if part.active and part.role is Role.NPC],
        }
        send(work, notice_types.STAFF_WELCOME, values | help_for(work, me.post), [me.post])
    return [me.post for me in newcomers]
