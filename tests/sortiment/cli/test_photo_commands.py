from tests.support.web import picture

PHOTOS = """
from catalog.models import Offer
print([bool(offer.photo_id) for offer in Offer.objects.filter(match_state__isnull=False)])
"""


def test_run_fetches_before_it_matches_and_retry_asks_again(empty_installation, network, tmp_path):
    server, cli = network.serve(), empty_installation.cli
    empty_installation.env["SORTIMENT_PRIVATE_HOSTS"] = "127.0.0.1"
    file = tmp_path / "offers.csv"
    file.write_text(f"seller,id,title,image_link\nshop,A,Bell,{server.url}/a\n")
    cli("ingest", "offers", str(file))
    assert server.asked == []

    assert "0 fetched, 1 failed" in cli("run").stderr
    assert cli("shell", "--no-imports", "-c", PHOTOS).stdout.strip() == "[False]"
    server.pages["/a"] = picture()
    assert "No photo is due" in cli("fetch-photos").stderr
    cli("fetch-photos", "--retry")

    assert cli("shell", "--no-imports", "-c", PHOTOS).stdout.strip() == "[True]"
