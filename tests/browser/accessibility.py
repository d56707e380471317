from axe_playwright_python.sync_playwright import Axe

SERIOUS = ("serious", "critical")


def check(page):
    """Fails if axe-core finds anything serious on the page as it stands."""
    found = Axe().run(page).response["violations"]
    faults = [
        f"{fault['id']}: {node['html'][:200]}\n{node['failureSummary']}"
        for fault in found
        if fault["impact"] in SERIOUS
        for node in fault["nodes"][:3]
    ]
    assert not faults, f"{page.url}\n" + "\n".join(faults)
