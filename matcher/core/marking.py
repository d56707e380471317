def gettext_noop(text: str) -> str:
    """Marks a text for the pages to translate."""
    return text
