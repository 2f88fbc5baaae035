import shutil
import ssl
import subprocess
import time

import pytest

from steward.core.runs import remote
from steward.core.runs.forges import tokens
from steward.core.runs.forges.http import Api, ForgeError
from support.forge import TOKEN, Server


@pytest.fixture
def serving():
    """Starts servers that give these answers in turn, the last one for ever."""
    servers = []

    def start(*answers):
        left = list(answers)
        servers.append(Server(lambda request: left.pop(0) if len(left) > 1 else left[0]))
        return servers[-1], Api(servers[-1].url, 10, TOKEN)

    yield start
    for server in servers:
        server.stop()


@pytest.mark.parametrize(
    "refusal",
    [
        (502, b"", {}),
        (429, b"", {"retry-after": 0}),
        (429, b"", {"retry-after": "Mon, 01 Jan 2001 00:00:00 GMT"}),
        (403, b"", {"x-ratelimit-remaining": 0, "x-ratelimit-reset": 1}),
        (429, b"", {"ratelimit-remaining": 0, "ratelimit-reset": 1}),
    ],
)
def test_a_passing_refusal_is_waited_out(serving, refusal):
    _, api = serving(refusal, (200, 7, {}))
    assert api.get("/a", int) == 7


@pytest.mark.parametrize(
    "refusal",
    [
        (403, b"", {"x-ratelimit-remaining": 0, "x-ratelimit-reset": int(time.time()) + 3600}),
        (403, {"message": "You have exceeded a secondary rate limit"}, {}),
    ],
)
def test_a_long_rate_limit_says_when_to_come_back(serving, refusal):
    server, api = serving(refusal)
    with pytest.raises(ForgeError, match=r"rate limit.*Try again after 2"):
        api.get("/a", int)
    assert len(server.requests) == 1


def test_a_write_is_not_repeated_after_a_server_error(serving):
    server, api = serving((502, b"", {}))
    with pytest.raises(ForgeError):
        api.post("/a", int, body="x")
    assert len(server.requests) == 1


def test_a_redirect_is_followed_only_on_the_same_server(serving):
    other, _ = serving((200, 1, {}))
    _, api = serving((301, b"", {"location": "/b"}), (200, 7, {}), (302, b"", {"location": f"{other.url}/a"}))
    assert api.get("/a", int) == 7
    with pytest.raises(ForgeError, match="token may not go"):
        api.get("/a", int)
    assert other.requests == []


def test_a_comment_follows_a_renamed_project(serving):
    server, api = serving((301, b"", {"location": "/renamed"}), (201, 7, {}))
    assert api.post("/a", int, body="x") == 7
    assert [(each.command, each.route, each.body) for each in server.requests[1:]] == [
        ("POST", "/renamed", {"body": "x"})
    ]


@pytest.fixture
def no_proxies(monkeypatch):
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)


def test_the_environments_proxy_is_used(serving, no_proxies, monkeypatch):
    (forge, _), (proxy, _) = serving((200, 1, {})), serving((200, 2, {}))
    monkeypatch.setenv("HTTP_PROXY", proxy.url)
    assert Api(forge.url, 10).get("/a", int) == 2
    monkeypatch.setenv("ALL_PROXY", proxy.url.replace("http", "socks5"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    assert Api(forge.url, 10).get("/a", int) == 1


@pytest.mark.parametrize(
    ("name", "value"),
    [("ALL_PROXY", "ftp://127.0.0.1"), ("HTTPS_PROXY", "http://127.0.0.1:x"), ("SSL_CERT_FILE", "gone.pem")],
)
def test_a_wrong_proxy_or_certificate_file_is_named(no_proxies, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(ForgeError, match=name):
        Api("https://127.0.0.1", 10)


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl is not on PATH")
def test_the_token_goes_only_to_a_server_with_a_trusted_certificate(tmp_path, no_proxies, monkeypatch):
    command = "openssl req -x509 -newkey ed25519 -nodes -keyout key.pem -out forge.pem -subj /CN=forge"
    names = ["-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run(command.split() + names, cwd=tmp_path, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "forge.pem", tmp_path / "key.pem")
    server = Server(lambda request: (200, 7, {}), tls)
    with pytest.raises(ForgeError, match="SSL_CERT_FILE"):
        Api(server.url, 10, TOKEN).get("/a", int)
    assert server.requests == []
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "forge.pem"))
    assert Api(server.url, 10, TOKEN).get("/a", int) == 7
    server.stop()


def test_gitlabs_reason_for_refusing_a_token_is_given(serving):
    _, api = serving((403, {"error": "insufficient_scope", "error_description": "It needs more."}, {}))
    with pytest.raises(ForgeError, match=r"It needs more\. Check"):
        api.get("/a", int)


def test_a_paging_link_cannot_lead_to_another_server(serving):
    other, _ = serving((200, [9], {}))
    server, api = serving((200, [1], {"link": f'<{other.url}/a?page=2>; rel="next"'}), (200, [2], {}))
    assert list(api.each("/a", int)) == [1, 2]
    assert other.requests == [] and server.requests[1].query["page"] == "2"


def test_a_total_alone_pages_too_unless_the_server_ignores_pages(serving):
    _, api = serving((200, [1], {"x-total-count": 5}), (200, [2], {"x-total-count": 5}))
    assert list(api.each("/a", int)) == [1, 2]


def test_an_error_never_repeats_the_token(serving):
    _, api = serving((401, {"message": f"{TOKEN} is not known"}, {}))
    with pytest.raises(ForgeError, match=r"\[masked\] is not known"):
        api.get("/a", int)


def test_a_token_goes_only_to_its_own_forge(monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", TOKEN)
    assert tokens.find("github", "github.com")[1] == TOKEN
    assert [tokens.find(kind, "git.example.com")[1] for kind in ("github", "gitlab", "gitea")] == ["", "", ""]
    monkeypatch.setenv("GITHUB_SERVER_URL", "https://git.example.com")
    assert tokens.find("github", "git.example.com")[1] == TOKEN


@pytest.mark.parametrize(
    ("url", "found"),
    [
        ("git@github.com:acme/shop.git", ("https://github.com", "acme/shop")),
        ("ssh://git@git.example.com:2222/a/b/c.git/", ("https://git.example.com", "a/b/c")),
        ("http://me:secret@localhost:3000/acme/shop", ("http://localhost:3000", "acme/shop")),
        *((url, None) for url in ("/srv/git/shop.git", "../a/b", "file:///a/b", "C:/a/b", "https://[x/a/b")),
    ],
)
def test_remotes(url, found):
    parsed = remote.parse("origin", url)
    assert (parsed and parsed[1:]) == found
