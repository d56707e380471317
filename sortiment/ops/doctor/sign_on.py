from collections.abc import Iterator

from django.conf import settings

from catalog.categories.paths import CategoryTree, tidy_path
from console.sign_on.provider import knows_our_secret
from sortiment.ops.doctor.findings import Finding, fine, problem, warning


def single_sign_on() -> Iterator[Finding]:
    if not settings.OIDC_ISSUER:
        return
    if knows_our_secret():
        yield fine("The provider answers, and knows this client.")
    else:
        advice = "Check SORTIMENT_OIDC_CLIENT_ID and its secret, and allow it refresh tokens."
        yield problem("The provider refuses this client.", advice)
    tree = CategoryTree()
    for group, _, path in settings.OIDC_GRANTS:
        if path and not tree.get(tidy_path(path)):
            text = f"The group {group} is given {path}, which the catalog lacks."
            yield warning(text, "Create the category, or mend SORTIMENT_OIDC_GROUPS.")
