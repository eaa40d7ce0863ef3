"""How every form that edits something saves it, so that two Controls never undo each other's work.

A page and its route describe the thing by the same `Record`. The page puts `ui.editing(record)` in its
form, which remembers what each field showed. The route calls `merge`, and stores the values that it returns.

A button that confirms something works likewise. The page puts `ui.covering(facts)` in its form, and the route
calls `require_shown` with the facts as they then stand.
"""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from urllib.parse import parse_qsl, urlencode

from fastapi import Response

from api.web.forms import Form, label_for, storable
from api.web.rendering import templates
from api.web.visit import Visit
from gateway.errors import Refusal
from gateway.game.work import Work
from gateway.store import admin
from gateway.store.tables.admin import Version
from rules.phrases import at_most, listed

MOST_VERSIONS_SHOWN = 30
MOST_NEWS_LISTED = 6
# Sentences, such as warnings. A mapping gives each one a version, which the reader is not shown.
Facts = Iterable[str] | Mapping[str, Any]


@dataclass(frozen=True)
class Field:
    """One field of a record. Its value's type says how it is read: as text, a tick, a number or numbers."""

    value: Any
    label: str = ""
    words: str | None = None  # For a value that means nothing to a reader, such as an ID.

    def __str__(self) -> str:
        if self.words is not None:
            return self.words
        if isinstance(self.value, bool):
            return "Yes" if self.value else "No"
        return "" if self.value is None else str(self.value)


@dataclass(frozen=True)
class Shown:
    """One value of a field, and who replaced it or put it there."""

    label: str
    words: str
    by: str
    at: datetime | None


@dataclass(frozen=True)
class Editing:
    """What `ui.editing` puts in a form."""

    seen: str
    # After a refusal: the fields that its sender left alone, and those that others have changed.
    untouched: Sequence[str]
    meanwhile: Sequence[Shown]
    earlier: Sequence[Shown]


class Record:
    """One thing as it is stored now. `key` names it for good, and each keyword is a field of its form."""

    def __init__(self, key: str, /, **fields: Any) -> None:
        self.key = key
        self.fields = {
            name: each if isinstance(each, Field) else Field(each) for name, each in fields.items()
        }

    @property
    def values(self) -> dict[str, Any]:
        return {name: field.value for name, field in self.fields.items()}

    def label(self, name: str) -> str:
        return self.fields[name].label or label_for(name)

    def typed_in(self, form: Form) -> dict[str, Any]:
        """A field that the form lacks is left out, unless it is made of boxes, which send only ticks."""
        typed: dict[str, Any] = {}
        for name, field in self.fields.items():
            if isinstance(field.value, bool):
                typed[name] = form.checked(name)
            elif isinstance(field.value, list):
                typed[name] = sorted(set(form.numbers(name)))
            elif name in form:
                typed[name] = form.text(name) if isinstance(field.value, str) else form.optional_number(name)
        return typed

    def edited(self, form: Form, typed: Mapping[str, Any]) -> dict[str, Any]:
        """Return the typed values that differ from what the form showed."""
        seen = self._seen(form)
        return {name: value for name, value in typed.items() if _mark(value) != seen[name]}

    def changed_since(self, form: Form) -> list[str]:
        seen = self._seen(form)
        return [name for name, mark in self._marks().items() if mark != seen[name]]

    def keep_replaced(self, work: Work, values: Mapping[str, Any]) -> None:
        """Keep, as earlier versions, the fields that these values differ from."""
        work.session.add_all(
            Version(record=self.key, field=name, words=str(field), at=work.now, person_id=work.actor)
            for name, field in self.fields.items()
            if name in values and _mark(values[name]) != _mark(field.value)
        )

    def editing(self, visit: Visit) -> Editing:
        with visit.reading() as work:
            kept = admin.latest_versions(work.session, self.key, self.fields, MOST_VERSIONS_SHOWN)
            cast = work.cast

        def shown(name: str, words: str, version: Version | None) -> Shown:
            by = cast.name_of(version.person_id, "a former Control") if version else ""
            return Shown(self.label(name), words, by, version.at if version else None)

        seen = urlencode({**self._marks(), "_version": kept[0].id if kept else 0})
        earlier = [shown(each.field, each.words, each) for each in kept if each.words]
        if not (visit.refused and visit.refused.form.text("_form") == self.key):
            return Editing(seen, [], [], earlier)
        form = visit.refused.form
        opened = Form.of(parse_qsl(form.text("_seen"))).optional_number("_version") or 0
        # A field that an import or a release changed has no version, and so names nobody.
        since = {each.field: each for each in reversed(kept) if each.id > opened}
        meanwhile = [
            shown(name, str(self.fields[name]), since.get(name)) for name in self.changed_since(form)
        ]
        return Editing(seen, self._untouched(form), meanwhile, earlier)

    def _marks(self) -> dict[str, str]:
        return {name: _mark(field.value) for name, field in self.fields.items()}

    def _seen(self, form: Form) -> dict[str, str]:
        """A form that does not say what it showed is taken to have shown what is stored."""
        return self._marks() | dict(parse_qsl(form.text("_seen")))

    def _untouched(self, form: Form) -> list[str]:
        try:
            edited = self.edited(form, self.typed_in(form))
        except Refusal:
            return []
        return [name for name in self.fields if name not in edited]


@dataclass(frozen=True)
class Edit:
    """The result of `merge`. `edit["name"]` is the value to store for a field."""

    visit: Visit
    values: Mapping[str, Any]
    edited: Sequence[str]
    theirs: Sequence[str]  # The labels of fields that only somebody else changed.

    def __getitem__(self, name: str) -> Any:
        return self.values[name]

    def done(self, news: str = "Saved.", to: str | None = None, *, keep_draft: bool = False) -> Response:
        news = news if self.edited else "You changed nothing, so nothing was saved."
        if self.theirs:
            news += f" Meanwhile somebody else changed {_quoted(self.theirs)}, and that is kept, as shown."
        return self.visit.done(news, to, snag=bool(self.theirs), keep_draft=keep_draft)


def merge(
    visit: Visit,
    work: Work | None,
    record: Record,
    *,
    typed: Mapping[str, Any] | None = None,
    unseen_refuses: bool = False,
) -> Edit:
    """Lay the sender's changes over the record, and keep the values that they replace.

    It refuses if somebody else changed one of the same fields, or with `unseen_refuses` any field.
    `typed` is for a form whose fields need reading first. For what is stored outside the database, give no
    `work`, and call `keep_replaced` once it is saved.
    """
    form = visit.form
    if form.text("_seen") and form.text("_form") != record.key:
        raise Refusal("Not saved: what this form was about has been replaced since you opened it.")
    typed = record.typed_in(form) if typed is None else typed
    stored = record.values
    edited = record.edited(form, typed)
    theirs = [name for name in record.changed_since(form) if _mark(typed.get(name)) != _mark(stored[name])]
    if clashes := [record.label(name) for name in theirs if unseen_refuses or name in edited]:
        raise Refusal(
            f"Nothing was done: somebody else changed {_quoted(clashes)} after you opened this page. "
            "What you typed is still here. Compare the two, and then go on."
        )
    if work:
        record.keep_replaced(work, edited)
    return Edit(visit, stored | edited, list(edited), [record.label(name) for name in theirs])


def require_shown(form: Form, facts: Facts) -> None:
    """Refuse a confirmation that would cover a fact which its page did not show."""
    shown = set(form.text("_covers").split())
    if "_covers" in form and (new := [fact for mark, fact in marks_of(facts).items() if mark not in shown]):
        lines = at_most(new, MOST_NEWS_LISTED)
        raise Refusal("\n".join(["Nothing was done, as this is new since you opened the page:", *lines]))


def marks_of(facts: Facts) -> dict[str, str]:
    versions = facts if isinstance(facts, Mapping) else dict.fromkeys(facts)
    return {_mark([fact, version]): fact for fact, version in versions.items()}


templates.globals.update(marks_of=marks_of)


def _mark(value: Any) -> str:
    """Return a short hash, which is the same for a stored text and for that text sent back by a browser."""
    plain = storable(value) if isinstance(value, str) else value
    return hashlib.sha256(json.dumps(plain, sort_keys=True).encode()).hexdigest()[:16]


def _quoted(labels: Sequence[str]) -> str:
    return listed(f"“{label}”" for label in labels)
