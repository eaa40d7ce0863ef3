"""Who may enter the admin: single-use links, sessions and API tokens; and each one's own preferences.

A key names a person and nothing more. Their roles are read from the cast at every use, so someone who
stops being staff is shut out at once.
"""

import hashlib
import re
import secrets
from datetime import timedelta

from gateway.errors import Refusal
from gateway.game import notice_types
from gateway.game.cast.members import Staff, staff, staff_named
from gateway.game.cast.people import time_zones
from gateway.game.outbox import notices
from gateway.game.work import Game, Work
from gateway.mail.compose import compose_body
from gateway.mail.message import Content
from gateway.store import admin, messages
from gateway.store.tables.admin import AccessKey, KeyKind
from gateway.store.tables.cast import Person
from gateway.store.tables.letters import Privacy

LINK_LIFE = timedelta(hours=1)
SESSION_LIFE = timedelta(days=30)
TOKEN_PREFIX = "tempest_"
WITHOUT_LINK = "A sign-in link."
_LINK = re.compile(r"login(?:/|%2F)([0-9a-f]{40})")  # Link checkers escape the slash.
MOST_QUOTED_LINKS = 20


def sign_in_link(work: Work, person_id: int) -> str:
    return f"{work.game.settings.admin_base}/login/{_issue(work, KeyKind.LINK, person_id, LINK_LIFE)}"


def link_for_game_control(game: Game) -> str:
    with game.writing() as work:
        return sign_in_link(work, staff_named(work.cast, None).person_id)


def holder(work: Work, kind: KeyKind, secret: str) -> Staff | None:
    """Return the member of staff whose key this is, if it is still good. Looking does not spend it."""
    key = _key(work, kind, secret)
    return staff(work.cast, key.person_id, work.game.ruleset.zone) if key else None


def sign_in(work: Work, link_secret: str) -> str:
    """Spend a link, and return the secret of the session that it starts."""
    key = _key(work, KeyKind.LINK, link_secret)
    if key is None or staff(work.cast, key.person_id) is None:
        raise Refusal("That link has been used or has expired. Ask for a new one.")
    work.session.delete(key)
    return start_session(work, key.person_id)


def start_session(work: Work, person_id: int) -> str:
    work.actor = person_id
    work.audit("Signed in.")
    return _issue(work, KeyKind.SESSION, person_id, SESSION_LIFE)


def spend_links_in(work: Work, text: str) -> None:
    """Cancel any sign-in link that is quoted or forwarded in game mail, since others will read it."""
    if found := _LINK.findall(text):
        admin.drop_links(work.session, [_digest(secret) for secret in found[:MOST_QUOTED_LINKS]])


def sign_out(work: Work, session_secret: str) -> None:
    if key := _key(work, KeyKind.SESSION, session_secret):
        work.session.delete(key)


def sign_out_everywhere(work: Work, person_id: int) -> None:
    admin.drop_links_and_sessions(work.session, person_id)
    work.audit("Signed out on every device.")


def live_keys(work: Work, kind: KeyKind) -> list[AccessKey]:
    return admin.live_keys(work.session, kind, work.now)


def make_token(work: Work, owner: Staff, label: str) -> str:
    label = " ".join(label.split())
    if not label:
        raise Refusal("Give the token a name, so that you can revoke it later.")
    if any(key.label == label for key in live_keys(work, KeyKind.TOKEN)):
        raise Refusal(f"There is already a token called “{label}”.")
    work.audit(f"Made the API token “{label}” for {owner.name}.")
    return _issue(work, KeyKind.TOKEN, owner.person_id, None, label)


def revoke_token(work: Work, label: str) -> None:
    key = next((key for key in live_keys(work, KeyKind.TOKEN) if key.label == label), None)
    if key is None:
        raise Refusal(f"There is no token called “{label}”.")
    work.session.delete(key)
    work.audit(f"Revoked the API token “{label}”.")


def _issue(work: Work, kind: KeyKind, person_id: int, life: timedelta | None, label: str = "") -> str:
    if staff(work.cast, person_id) is None:
        raise Refusal("Only a Control or the Safety Officer can use the admin.")
    admin.drop_expired_keys(work.session, work.now)
    # Hex, because mail apps drop a closing `-` or `_` from a link.
    secret = (TOKEN_PREFIX if kind is KeyKind.TOKEN else "") + secrets.token_hex(20)
    work.session.add(
        AccessKey(
            kind=kind,
            person_id=person_id,
            digest=_digest(secret),
            label=label,
            made_at=work.now,
            expires_at=work.now + life if life else None,
        )
    )
    return secret


def _key(work: Work, kind: KeyKind, secret: str) -> AccessKey | None:
    key = admin.key_with(work.session, _digest(secret))
    if key is None or key.kind is not kind or (key.expires_at and key.expires_at <= work.now):
        return None
    return key


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def choose_digest(work: Work, person_id: int, digest: bool) -> None:
    person = work.session.get_one(Person, person_id)
    if digest != person.digest:
        work.audit("Chose a daily digest." if digest else "Chose to get every letter.")
    person.digest = digest


def set_preferences(work: Work, person_id: int, *, digest: bool, time_zone: str) -> None:
    person = work.session.get_one(Person, person_id)
    if time_zone not in (*time_zones(), person.time_zone):
        raise Refusal(f"“{time_zone}” is not a time zone. Choose one such as Europe/London.")
    choose_digest(work, person_id, digest)
    person.time_zone = time_zone


MOST_LIVE_LINKS = 3  # So that a stranger cannot flood a Control's mailbox, or spend the provider's quota.


def mail_sign_in_link(game: Game, email: str) -> None:
    # Looked at first without the writer's lock, so that strangers' requests never hold up the mail.
    with game.reading() as work:
        if not _recipient(work, email):
            return
    with game.writing() as work:
        if person := _recipient(work, email):
            send_sign_in_link(work, person)


def send_sign_in_link(work: Work, person: Staff) -> None:
    values = {"link": sign_in_link(work, person.person_id)}
    letter = notices.send(work, notice_types.SIGN_IN, values, [person.post], privacy=Privacy.OUT_OF_CHARACTER)
    letter.text = WITHOUT_LINK


def forget_mailed_links(work: Work) -> None:
    """The outbox needs a link until it has gone. After that, no copy of the database may hold it."""
    body = compose_body(Content("", WITHOUT_LINK))
    for letter_id in admin.sent_alerts(work.session, notice_types.SIGN_IN.wording, work.now - LINK_LIFE):
        if messages.bodies(work.session, [letter_id]).get(letter_id, body) != body:
            messages.replace_body(work.session, letter_id, body)


def _recipient(work: Work, email: str) -> Staff | None:
    profile = work.cast.person_with(email)
    person = staff(work.cast, profile.id) if profile else None
    if person is None:
        return None
    live = sum(key.person_id == person.person_id for key in live_keys(work, KeyKind.LINK))
    return person if live < MOST_LIVE_LINKS else None
