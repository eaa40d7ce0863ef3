import pytest

from gateway.config.editing import save_secrets
from gateway.config.endpoints import Endpoint, Security
from gateway.config.settings import read_settings
from gateway.errors import Refusal
from gateway.game.setup.folder import create_game

TEXT = 'name = "Île"\ndomain\xa0=\xa0"Isles.Example"\n'


@pytest.fixture
def home(tmp_path):
    (tmp_path / "tempest.toml").write_text(TEXT, encoding="utf-8")
    return tmp_path


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_the_file_reads_the_same_however_it_was_saved(home, encoding, line_end):
    (home / "tempest.toml").write_bytes(TEXT.replace("\n", line_end).encode(encoding))
    settings = read_settings(home, {})
    assert (settings.name, settings.domain) == ("Île", "isles.example")


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("smtp://mail.example", Endpoint("mail.example", 25)),
        ("smtps://a@b.example@[::1]", Endpoint("::1", 465, Security.TLS, "a@b.example")),
        ("smtp+starttls://a%40b:p/w#:@h:2587/", Endpoint("h", 2587, Security.STARTTLS, "a@b", "p/w#:")),
    ],
)
def test_mail_urls_are_read_as_people_write_them(home, url, expected):
    assert read_settings(home, {"TEMPEST_RELAY_URL": url}).relay == expected


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("RELAY_URL", "mail.example", "must start with smtp://"),
        ("RELAY_URL", "smtp://me:hunter2@mail.example", "unencrypted"),
        ("RELAY_URL", "smtps://me:hunter2", "host and a port"),
        ("IMAP_URL", "imaps://imap.example", "name the account"),
        ("SMTP_LISTEN", "2525", "host and a port"),
        ("HTTP_LISTEN", "localhost:99999", "host and a port"),
        ("TRUSTED_PEERS", "everyone", "network"),
        ("DOMAIN", "me@game.example", "after the @"),
        ("ADMIN_URL", "https://example.org/admin", "no path"),
        ("OAUTH_TOKEN_URL", "http://example.org/token", "https://"),
        ("OAUTH_TOKEN_URL", "https://example.org:x/token", "Port"),
        ("ADMIN_URL", "https://example.org?a", "no path"),
        ("NAME", "Two\nlines", "one line"),
        ("FIXED_FROM", "true", "mailbox_name"),
    ],
)
def test_a_bad_setting_is_named_without_its_password(home, name, value, cause):
    with pytest.raises(Refusal, match=cause) as refusal:
        read_settings(home, {f"TEMPEST_{name}": value})
    assert name in str(refusal.value).upper()
    assert "hunter2" not in str(refusal.value)


def test_a_front_server_cannot_be_a_trusted_peer(home):
    with pytest.raises(Refusal, match="every forger"):
        read_settings(home, {"TEMPEST_TRUSTED_PEERS": "127.0.0.1", "TEMPEST_AUTHSERV_ID": "mx.example"})


def test_a_misspelt_setting_is_pointed_out(home):
    (home / "tempest.toml").write_text(TEXT + 'relay-url = "smtp://h"', encoding="utf-8")
    with pytest.raises(Refusal, match="nearest is `relay_url`"):
        read_settings(home, {})


@pytest.mark.parametrize(
    ("file", "line", "shown"),
    [
        ("secrets.toml", "imap_password = “hunter2”", "line 1.*straight quotes"),
        ("secrets.toml", 'imap_pasword = "hunter2"', "secrets.toml.*nearest is `imap_password`"),
        ("secrets.toml", 'relay_url = "hunter2"', "`relay_url` in secrets.toml"),
        ("secrets.toml", "imap_password = 1234", "in quotes"),
        ("tempest.toml", 'domain = "other.example"', "line 3.*twice"),
        ("tempest.toml", r'tls_ca_file = "C:\Users\ca.pem"', "single quotes"),
        ("tempest.toml", r'tls_ca_file = "C:\temp\new.pem"', "single quotes"),
    ],
)
def test_a_slip_in_a_file_says_how_to_mend_it(home, file, line, shown):
    with (home / file).open("a", encoding="utf-8") as opened:
        opened.write(line)
    with pytest.raises(Refusal, match=shown) as refusal:
        read_settings(home, {})
    assert "hunter2" not in str(refusal.value)


def test_a_setting_added_beneath_the_house_table_is_pointed_out(home):
    (home / "tempest.toml").write_text(TEXT + '[house]\nrelay_url = "smtp://h"', encoding="utf-8")
    with pytest.raises(Refusal, match="above the line"):
        create_game(home, {})


def test_a_pasted_password_loses_its_line_break_and_no_break_spaces(home):
    password = read_settings(home, {"TEMPEST_IMAP_PASSWORD": "abcd\xa0efgh\n"}).imap_password
    assert password.get_secret_value() == "abcd efgh"


def test_secrets_are_private_and_the_environment_overrides_them(home):
    save_secrets(home, {"imap_password": 'a"b'})
    save_secrets(home, {"relay_password": "old"})
    settings = read_settings(home, {"TEMPEST_RELAY_PASSWORD": "new", "TEMPEST_SMTP_LISTEN": ""})
    assert (settings.imap_password.get_secret_value(), settings.relay_password.get_secret_value()) == (
        'a"b',
        "new",
    )
    assert settings.smtp_listen is None
    assert (home / "secrets.toml").stat().st_mode & 0o077 == 0


def test_a_secret_is_not_saved_over_a_file_that_is_being_edited(tmp_path):
    (tmp_path / "secrets.toml").write_text(half_typed := 'imap_password = "hunter')
    with pytest.raises(Refusal, match=r"secrets\.toml cannot be read"):
        save_secrets(tmp_path, {"oauth_refresh_token": "new"})
    assert (tmp_path / "secrets.toml").read_text() == half_typed
