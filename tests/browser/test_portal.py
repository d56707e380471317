"""A seller's first visit, from the file to an appeal."""

from playwright.sync_api import expect

from feeds.importing.offers import import_offers
from jobs.runner import run_next
from partners.models import Appeal
from tests.browser.steps import sign_in
from tests.conftest import PASSWORD
from tests.support.selling import seller_user

FILE = "Nummer;Ware;Kosten;Kategorie\nA1;Steel kettle;12,50;Books\nA2;;3,00;Books\n"
DRAGGED = """text => {
    const dragged = new DataTransfer();
    dragged.items.add(new File([text], "waren.csv"));
    return dragged;
}"""


def test_seller_drops_a_file_maps_it_confirms_and_appeals(
    live_server, transactional_db, page, tmp_path
):
    (tmp_path / "shop.csv").write_text("id,title,product_type\n1,Mug,Home > Kitchen\n")
    import_offers(tmp_path / "shop.csv", seller="shop")
    seller_user("acme")

    def press_and_work(button, *, meanwhile, then):
        page.get_by_role("button", name=button).click()
        expect(page.get_by_role("heading", name=meanwhile)).to_be_visible()
        assert run_next(kind="uploads")
        expect(page.get_by_role("heading", name=then)).to_be_visible()

    page.goto(live_server.url)
    sign_in(page, "acme", PASSWORD)
    page.wait_for_load_state()
    page.dispatch_event(".dropzone", "drop", {"dataTransfer": page.evaluate_handle(DRAGGED, FILE)})
    expect(page.locator(".dropzone")).to_contain_text("waren.csv")
    press_and_work("Check my file", meanwhile="Checking", then="what your columns mean")

    fields = {"Nummer": "Id (SKU)", "Ware": "Title", "Kosten": "Price", "Kategorie": "Category"}
    for heading, field in fields.items():
        page.get_by_label(heading).select_option(label=field)
    press_and_work("Save and check again", meanwhile="Checking", then="Ready to import")
    expect(page.locator(".problems")).to_contain_text("A2")

    page.wait_for_load_state()
    page.get_by_label("Kosten").select_option(label="Leave out")
    expect(page.get_by_role("button", name="Confirm and import")).to_be_disabled()
    page.get_by_label("Kosten").select_option(label="Price")
    press_and_work("Confirm and import", meanwhile="Waiting", then="Imported")

    page.get_by_role("link", name="See your offers").click()
    page.get_by_role("link", name="Steel kettle").click()
    expect(page.locator(".facts")).to_contain_text("12.50")
    page.get_by_text("It belongs in another category").click()
    page.get_by_label("The right category").select_option("Home > Kitchen")
    page.locator("#category-note").fill("It is a kettle.")
    page.get_by_role("button", name="Appeal the category").click()
    expect(page.get_by_text("With the curators", exact=True)).to_be_visible()
    assert Appeal.objects.get().note == "It is a kettle."
