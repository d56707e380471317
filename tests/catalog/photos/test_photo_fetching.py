import threading
from datetime import timedelta

import pytest
from django.utils import timezone

from catalog.models import Offer, Photo, PhotoSource
from catalog.photos import fetching, sources
from catalog.photos.selectors import photo_status
from catalog.photos.work import has_due_photos
from common.progress import SILENT
from jobs.models import Event, Job
from jobs.runner import run_next
from tests.support.web import answer, picture


@pytest.fixture(autouse=True)
def _no_waiting(monkeypatch, network):
    monkeypatch.setattr(fetching, "SPACING_SECONDS", 0)
    monkeypatch.setattr(sources, "BACK_OFF", (60, 600))


@pytest.fixture
def link(ingest):
    """Import one offer for each address."""

    def store(*addresses):
        rows = "".join(f"{n:04},Bell,{address}\n" for n, address in enumerate(addresses))
        ingest(f"id,title,image_link\n{rows}")

    return store


def fetch():
    fetching.fetch_photos(progress=SILENT)
    return list(Offer.objects.order_by("external_id"))


def let_time_pass():
    PhotoSource.objects.exclude(due_at=None).update(due_at=timezone.now())


def test_import_fetches_nothing_and_its_job_asks_for_each_address_once(server, link):
    server.pages = {"/a": picture(), "/copy": picture()}
    link(f"{server.url}/a", f"{server.url}/a", f"{server.url}/copy")
    assert (server.asked, photo_status(Offer.objects.first())) == ([], "pending")

    assert run_next(kind="photos")

    assert sorted(server.asked) == ["/a", "/copy"]
    assert set(Offer.objects.values_list("photo", "revision")) == {(Photo.objects.get().pk, 2)}
    assert len(Event.objects.filter(topic="offers.stored").last().payload["offer_ids"]) == 3


def test_changed_offer_keeps_its_photo_until_the_link_changes(server, ingest):
    server.pages["/a"] = picture()
    ingest(f"id,title,image_link\nA,Bell,{server.url}/a")
    fetch()

    ingest(f"id,title,image_link\nA,Brass Bell,{server.url}/a")
    assert (photo_status(Offer.objects.get()), has_due_photos()) == ("stored", False)
    ingest(f"id,title,image_link\nA,Brass Bell,{server.url}/b")
    assert photo_status(Offer.objects.get()) == "pending"
    ingest("id,title\nA,Brass Bell")
    assert (photo_status(Offer.objects.get()), has_due_photos()) == ("none", False)


def test_dead_link_and_broken_file_are_noted_and_tried_again_only_on_request(server, link):
    server.pages["/page"] = b"<html>"
    link(f"{server.url}/gone", f"{server.url}/page")

    dead, broken = fetch()

    assert (dead.photo_note, dead.revision) == ("The server answered 404.", 1)
    assert "not a JPEG" in broken.photo_note
    assert not PhotoSource.objects.exclude(due_at=None).exists()
    server.pages["/gone"] = picture()
    sources.retry_failed()
    assert [(bool(o.photo), bool(o.photo_note)) for o in fetch()] == [(True, False), (False, True)]


def test_passing_failure_is_retried_after_a_wait_and_then_given_up(server, link):
    server.pages["/a"] = answer(500)
    link(f"{server.url}/a")

    assert "tried again" in fetch()[0].photo_note
    fetch()
    assert len(server.asked) == 1
    for _ in range(4):
        let_time_pass()
        [offer] = fetch()

    assert (len(server.asked), offer.photo_note) == (3, "The server answered 500.")


def test_retry_after_rests_the_whole_host_and_no_other(network, server, link):
    other = network.serve()
    other.pages["/a"] = picture()
    server.pages = {f"/{n}": answer(429, Retry_After=1800) for n in range(30)}
    link(f"{other.url}/a", *(server.url + path for path in server.pages))

    assert fetch()[0].photo

    assert len(server.asked) <= fetching.AT_ONCE_PER_HOST
    later = timezone.now() + timedelta(minutes=25)
    assert PhotoSource.objects.filter(due_at__gt=later).count() == 30


def test_hosts_are_fetched_side_by_side_within_the_limit_for_each(network, server, link):
    servers, most = [server, network.serve()], fetching.AT_ONCE_PER_HOST
    all_arrived, asked_so_far = threading.Barrier(2 * most, timeout=20), []

    def respond(request):
        all_arrived.wait()
        asked_so_far.append(len(request.server.asked))
        all_arrived.wait()
        answer(body=picture())(request)

    for each in servers:
        each.pages = {f"/{n}": respond for n in range(2 * most)}
    link(*(each.url + path for each in servers for path in each.pages))

    assert all(offer.photo for offer in fetch())
    assert set(asked_so_far) == {most, 2 * most}


def test_unreachable_host_costs_a_few_connections_and_queries(
    network, link, django_assert_max_num_queries
):
    network.names["down.test"] = ["93.184.216.34"]
    link(*(f"http://down.test/{n}" for n in range(500)))

    with django_assert_max_num_queries(80):
        offers = fetch()

    assert len(network.dialled) < 10
    assert all("cannot be reached" in offer.photo_note for offer in offers)


def test_loopback_is_refused_by_default(network, link):
    inside = network.serve()
    link(f"{inside.url}/a")

    assert (fetch()[0].photo_note, inside.asked) == ("The address is in a private network.", [])


def test_job_whose_shift_is_over_leaves_the_rest_to_the_next(server, link, monkeypatch):
    server.pages = {f"/{n}": picture() for n in range(3)}
    link(*(server.url + path for path in server.pages))
    with monkeypatch.context() as hurried:
        hurried.setattr(fetching, "SPACING_SECONDS", 60)
        hurried.setattr(fetching, "SHIFT_SECONDS", 0.5)
        run_next(kind="photos")
    assert len(server.asked) <= 1
    assert Job.objects.filter(kind="photos", status="waiting").exists()

    run_next(kind="photos")

    assert sorted(server.asked) == ["/0", "/1", "/2"]
    assert not Offer.objects.filter(photo=None).exists()


def test_run_moves_on_when_no_photo_arrives_unless_it_is_patient(server, link, monkeypatch):
    link(*(f"{server.url}/{n}" for n in range(30)))
    monkeypatch.setattr(fetching, "SPACING_SECONDS", 0.02)
    monkeypatch.setattr(fetching, "PATIENCE_SECONDS", 0.1)

    fetching.fetch_photos(progress=SILENT, foreground=True)
    assert has_due_photos()
    fetching.fetch_photos(progress=SILENT, foreground=True, patient=True)

    assert (has_due_photos(), len(server.asked)) == (False, 30)
