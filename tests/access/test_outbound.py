import gzip
import ssl

import pytest
import trustme
from django.core.exceptions import ImproperlyConfigured

from access.outbound import RequestFailed, connections, download
from sortiment.config import options
from tests.support.web import answer, drip

PUBLIC = "93.184.216.34"


def get(address, seconds=20):
    return download(address, accept="*/*", most_bytes=2**20, seconds=seconds)


@pytest.mark.parametrize(
    "host",
    [
        *("127.0.0.1", "127.1", "2130706433", "0x7f.0.0.1", "0.0.0.0", "10.1.2.3", "172.16.0.9"),
        *("192.168.0.9", "169.254.10.10", "100.64.0.9", "224.0.0.9", "[::1]", "[::]", "[fe80::9]"),
        *("[fd12::9]", "[fec0::9]", "[::ffff:10.1.2.3]", "[::10.1.2.3]", "[64:ff9b::a01:203]"),
        *("[2002:a01:203::]", "inside.test", "both.test", "shop.test@10.1.2.3"),
    ],
)
def test_private_address_is_refused_without_a_connection(network, host):
    network.names |= {"inside.test": ["10.1.2.3"], "both.test": [PUBLIC, "10.1.2.3"]}

    with pytest.raises(RequestFailed, match="private network") as failure:
        get(f"http://{host}/a.jpg")

    assert (network.dialled, failure.value.passing) == ([], False)


def test_name_that_changes_its_answer_is_dialled_at_the_address_that_was_checked(network):
    network.names["shop.test"] = iter([[PUBLIC], ["10.1.2.3"]]).__next__

    with pytest.raises(RequestFailed, match="cannot be reached"):
        get("http://shop.test/a.jpg")

    assert network.dialled == [PUBLIC]


def test_exception_for_a_name_does_not_extend_to_where_it_redirects(network, settings):
    settings.PRIVATE_HOSTS = ["images.test"]
    network.names["images.test"] = ["127.0.0.1"]
    shop, inside = network.serve(), network.serve()
    shop.pages["/a"] = answer(302, Location=f"{inside.url}/secret")

    with pytest.raises(RequestFailed, match="private network") as failure:
        get(f"http://images.test:{shop.server_port}/a")

    assert (shop.asked, inside.asked, failure.value.host_wide) == (["/a"], [], False)


def test_proxy_in_the_environment_is_not_used(network, server, monkeypatch):
    proxy = network.serve()
    monkeypatch.setenv("http_proxy", proxy.url)
    monkeypatch.setenv("no_proxy", "")
    server.pages["/a"] = b"direct"

    assert (get(f"{server.url}/a"), proxy.asked) == (b"direct", [])


def test_redirect_is_followed_without_reading_its_body_and_accents_are_encoded(server):
    server.pages["/a%20b"] = drip("HTTP/1.1 301 Moved\r\nLocation: /pão\r\n\r\n".encode())
    server.pages["/p%C3%A3o"] = b"bread"

    assert get(f"{server.url}/a b") == b"bread"


@pytest.mark.parametrize(
    ("page", "cause", "passing"),
    [
        (answer(404), "answered 404", False),
        (answer(503, Retry_After="soon"), "answered 503", True),
        (answer(302, Location="/a"), "redirects more", False),
        (answer(302, Location="file:///photo.jpg"), "not an http", False),
        (answer(302, Location="http://[x/"), "malformed", False),
        (answer(body=b"half", Content_Length=8), "broke off", True),
        (answer(Content_Length=2**30), "larger than 1 MB", False),
        (answer(body=bytes(2**21), Content_Length=None), "larger than 1 MB", False),
        (answer(body=gzip.compress(bytes(2**24)), Content_Encoding="gzip"), "larger than", False),
    ],
)
def test_failure_names_its_cause(server, page, cause, passing):
    server.pages["/a"] = page

    with pytest.raises(RequestFailed, match=cause) as failure:
        get(f"{server.url}/a")

    assert failure.value.passing is passing


@pytest.mark.parametrize("beginning", [b"HTTP/1.1 200 OK\r\nName: ", b"HTTP/1.1 200 OK\r\n\r\n"])
def test_slow_drip_is_cut_off_in_the_headers_and_in_the_body(server, beginning):
    server.pages["/a"] = drip(beginning)

    with pytest.raises(RequestFailed, match="too long"):
        get(f"{server.url}/a", seconds=0.3)


def test_https_checks_the_certificate_against_the_name(network, settings, monkeypatch):
    authority, served = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("shop.test").configure_cert(served)
    trusting = connections.tls_context.__wrapped__()
    authority.configure_trust(trusting)
    monkeypatch.setattr(connections, "tls_context", lambda: trusting)
    settings.PRIVATE_HOSTS = ["127.0.0.0/8"]
    network.names |= {"shop.test": ["127.0.0.1"], "other.test": ["127.0.0.1"]}
    server = network.serve(served)
    server.pages["/a"] = lambda request: answer(body=request.headers["Host"].encode())(request)
    server.pages["/slow"] = drip(b"HTTP/1.1 200 OK\r\n\r\n")
    host = f"shop.test:{server.server_port}"

    assert get(f"https://{host}/a") == host.encode()
    with pytest.raises(RequestFailed, match="certificate"):
        get(f"https://other.test:{server.server_port}/a")
    with pytest.raises(RequestFailed, match="too long"):
        get(f"https://{host}/slow", seconds=1)


def test_private_hosts_are_read_from_the_environment(monkeypatch):
    monkeypatch.setenv("SORTIMENT_PRIVATE_HOSTS", "Images.Internal, 10.2.0.0/16,::1")
    assert options.hosts(options.PRIVATE_HOSTS.read()) == ["images.internal", "10.2.0.0/16", "::1"]

    monkeypatch.setenv("SORTIMENT_PRIVATE_HOSTS", "http://images.internal")
    with pytest.raises(ImproperlyConfigured, match="must look like"):
        options.PRIVATE_HOSTS.read()
