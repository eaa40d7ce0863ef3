"""Fuzz the mail reader with atheris: `python -m benchmarks.fuzz_reader -max_total_time=120`.

Whatever the bytes, the reader must raise nothing but OverLimit, keep every word of the text in a segment,
and return only text that can be stored and written into a header. Arguments are passed to libFuzzer.
"""

import atheris

from benchmarks.fuzzing import fuzz

with atheris.instrument_imports(include=["gateway", "email"]):
    from gateway.mail.message import Mail, OverLimit, Section
    from gateway.mail.parse import read_head, read_mail
    from gateway.mail.quoting.trimming import trim, without_label
    from gateway.mail.subjects import bare_subject

HEAD = (
    'From: "Lee, Ann" <ann@example.org> (home)\nTo: crew: =?utf-8?q?Zo=C3=AB?= <zoe@game.example>;\n'
    "Subject: Re[2]: =?koi8-r?b?8NLJ18XU?=\nMessage-ID: <a@b>\nReferences: <c@d> [e@f]\n"
)
TEXT = (
    "Yes. \nNo.\n-- \nAnn\n\nOn Mon, 4 Jan 2027 at 10:15, Bram <bram@game.example> wrote:\n> Well?\nSo.\n"
    "----- Forwarded message -----\nFrom: Bram <bram@game.example>\n"
    "Sent: 4 January 2027 10:15\nTo: Alda\n\nOld."
)
PAGE = (
    '<meta charset=cp1250><p>AS CONTROL</p><ol><li><a href="http://a.example">One</a></ol><hr><pre>a\nb</pre>'
    "<table><tr><td>a<td>&#233;</table><img alt=x><blockquote type=cite>Old</blockquote>"
)
SEEDS = (
    f"{HEAD}Content-Type: text/plain; format=flowed; delsp=yes; charset=utf-7\n\n{TEXT}",
    f"{HEAD}Content-Type: text/html\nContent-Transfer-Encoding: quoted-printable\n\n{PAGE}",
    f"{HEAD}Content-Type: multipart/mixed; boundary=b\n\n--b\n"
    "Content-Type: multipart/alternative; boundary=c\n\n"
    f"--c\n\n{TEXT}\n--c\nContent-Type: text/html\n\n{PAGE}\n--c--\n"
    f"--b\nContent-Type: message/rfc822\n\n{HEAD}\n"
    "--b\nContent-Disposition: attachment; filename*0*=utf-8''a%C3; filename*1=b\nContent-ID: <i>\n"
    "Content-Transfer-Encoding: base64\n\nYWJj\n--b\nContent-Transfer-Encoding: x-uuencode\n\n"
    "begin 644 a\n#86)C\n`\nend\n--b--\n",
)


def check(raw: bytes) -> None:
    read_head(raw)
    try:
        mail = read_mail(raw)
    except OverLimit:
        return
    assert letters(mail.text_of(*Section)) == letters(mail.content.text)
    bare_subject(mail.content.subject)
    for version in (mail, without_label(mail), trim(mail, passages=[mail.new_text[:20]], history=True)):
        check_storable(version)


def check_storable(mail: Mail) -> None:
    fields = [mail.content.subject, mail.message_id or "", *mail.references]
    fields += [box.name + box.address for box in (*mail.senders, *mail.to, *mail.cc)]
    for item in mail.content.attachments:
        fields += [item.filename, item.content_type, item.content_id or "", item.charset or ""]
    assert not {"\r", "\n"}.intersection("".join(fields))
    texts = [mail.content.text, mail.content.html or "", *(segment.text for segment in mail.html_segments)]
    assert b"\x00" not in "".join(fields + texts).encode()


def letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))


if __name__ == "__main__":
    fuzz(check, SEEDS)
