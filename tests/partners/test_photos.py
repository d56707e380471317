from jobs.runner import run_next
from tests.support.web import picture


def test_offer_tells_what_became_of_its_photo(partner, import_waiting, server):
    def photos():
        return [offer["photo"] for offer in partner.get("/api/v1/offers").json()["results"]]

    server.pages["/a"] = picture()
    partner.upload(f"id,title,image_link\nA,Bell,{server.url}/a\nB,Pump,{server.url}/b\nC,Oil,\n")
    import_waiting()
    assert [photo["status"] for photo in photos()] == ["pending", "pending", "none"]

    run_next(kind="photos")

    assert photos() == [
        {"status": "stored", "note": "", "code": ""},
        {"status": "failed", "note": "The server answered 404.", "code": "server_status"},
        {"status": "none", "note": "", "code": ""},
    ]
