"""What a curator does in the browser."""

from playwright.sync_api import expect


def sign_in(page, username, password):
    page.get_by_label("Username").fill(username)
    page.get_by_label("Password").fill(password)
    page.keyboard.press("Enter")
    expect(page.locator("#account")).to_be_visible()


def press(page, key):
    """Press a key once the desk takes answers, and wait until it has dealt with it."""
    ready = page.locator("#desk[data-state=ready]")
    expect(ready).to_be_attached()
    page.keyboard.press(key)
    expect(ready).to_be_attached()
