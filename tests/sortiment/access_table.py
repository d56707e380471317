"""Who gets what at every address. `test_access_table.py` holds the project to it."""

SIGN_IN = "sent to sign in"
PORTAL = "sent to the portal"
# The curator of the department that the requests are about, and one of another.
STAFF = ("curator", "insider", "outsider", "admin")
SELLERS = ("owner", "rival")
KEYS = ("owner's key", "rival's key", "revoked key", "storefront key", "platform key")
ROLES = ("anonymous", *STAFF, *SELLERS, *KEYS)


def each(roles, outcome):
    return dict.fromkeys(roles, outcome)


def everyone(status):
    return each(ROLES, status)


def signed_in(status):
    return everyone(SIGN_IN) | each(STAFF + SELLERS, status)


def staff(status):
    return signed_in(403) | each(STAFF, status)


def department(status):
    return staff(status) | {"outsider": 403}


def sellers(status):
    """Each seller has a page of its own here."""
    return signed_in(403) | each(SELLERS, status)


def owner(status):
    return sellers(404) | {"owner": status}


def also_admin(outcomes):
    return outcomes | {"admin": outcomes["owner"]}


def sellers_keys(status):
    others = each(("storefront key", "platform key"), 403)
    return everyone(401) | others | {"owner's key": status, "rival's key": status}


def owners_key(status):
    return sellers_keys(404) | {"owner's key": status}


def storefront(status):
    return sellers_keys(403) | {"storefront key": status}


def platform(status):
    return sellers_keys(403) | {"platform key": status}


DOCUMENTATION = everyone(200) | {"anonymous": 401, "revoked key": 401}

ACCESS = {
    "health": {"get": everyone(200)},
    "ready": {"get": everyone(200)},
    "metrics": {"get": everyone(404)},
    "sign-in": {"get": signed_in(302) | each(("anonymous", *KEYS), 200), "post": everyone(302)},
    "sign-out": {"post": signed_in(302)},
    "change-password": {"get": signed_in(200), "post": signed_in(302)},
    "second-factor": dict.fromkeys(("get", "post"), signed_in(200)),
    **each(("sign-on", "signed-on"), {"get": everyone(404)}),  # it is off
    "preferences": {"post": everyone(302)},
    # The console
    "overview": {"get": staff(200) | each(SELLERS, PORTAL)},
    "activity": {"get": staff(200)},
    "jobs": {"get": staff(403) | {"admin": 200}},
    "imports": {"get": staff(403) | {"admin": 200}},
    "import": {"get": staff(403) | {"admin": 200}, "post": staff(403) | {"admin": 302}},
    "changes": {"get": staff(403) | {"admin": 200}},
    "automation-switch": {"post": staff(403) | {"admin": 302}},
    # They name no run and no version.
    **each(("run", "version-revert"), each(("get", "post"), staff(403) | {"admin": 404})),
    "set-aside-retry": {"post": staff(403) | {"admin": 302}},
    "job-retry": {"post": staff(403) | {"admin": 302}},
    "models": {"get": staff(403) | {"admin": 200}},
    "model-train": {"get": staff(403) | {"admin": 200}, "post": staff(403) | {"admin": 302}},
    **each(
        ("model-activate", "model-roll-back", "model-unpin"),
        each(("get", "post"), staff(403) | {"admin": 302}),
    ),
    "labels": {"get": staff(403) | {"admin": 200}},
    "catalog": {"get": staff(200)},
    "product": {"get": staff(200)},
    "product-merge": {"get": department(200), "post": department(302)},
    "product-split": {"get": department(302), "post": department(302)},  # nothing is ticked
    "product-undo": {"post": staff(302)},
    "product-record": {"get": staff(200), "post": department(302)},
    "product-family": {"get": department(200), "post": department(302)},
    "attributes": {"get": staff(403) | {"admin": 200}, "post": staff(403) | {"admin": 302}},
    "photo": {"get": staff(200)},
    "policies": {"get": staff(200), "post": staff(403) | {"admin": 302}},
    "words": {"get": staff(403) | {"admin": 200}, "post": staff(403) | {"admin": 200}},
    "people": dict.fromkeys(("get", "post"), staff(403) | {"admin": 200}),
    "sellers": {"get": staff(403) | {"admin": 200}},
    "seller": {"get": staff(403) | {"admin": 200}, "post": staff(403) | {"admin": 302}},
    "person": {"get": staff(403) | {"admin": 200}, "post": staff(403) | {"admin": 302}},
    "person-access": {"post": staff(403) | {"admin": 302}},
    "withdraw-decisions": {"get": staff(403) | {"admin": 200}, "post": staff(403) | {"admin": 302}},
    "disagreements": {"get": staff(403) | {"admin": 200}},
    "resolve-disagreement": {"post": staff(403) | {"admin": 302}},
    "going-live": {"get": staff(403) | {"admin": 200}},
    "going-live-department": {
        "get": staff(403) | {"admin": 200},
        "post": staff(403) | {"admin": 302},
    },
    "going-live-switch": {"post": staff(403) | {"admin": 302}},
    "going-live-export": {"get": staff(403) | {"admin": 302}},  # no report was made
    "policy-history": {"get": staff(403) | {"admin": 200}},
    "policy-revert": {"post": staff(403) | {"admin": 404}},  # it names no change
    "thresholds": {"get": staff(403) | {"admin": 200}, "post": staff(403) | {"admin": 302}},
    "threshold-preview": {"get": staff(403) | {"admin": 200}},
    "taxonomy": {"get": staff(403) | {"admin": 200}},
    "taxonomy-category": {"get": staff(403) | {"admin": 200}},
    "taxonomy-change": {
        "get": staff(403) | {"admin": 302},
        "post": staff(403) | {"admin": 404},  # it names no step
    },
    "taxonomy-export": {"get": staff(403) | {"admin": 200}},
    "categories": {"get": staff(200)},
    "category": {"get": staff(200)},
    "category-search": {"get": staff(200)},
    "category-reference": {"post": department(302)},
    "category-names": {"get": staff(200), "post": staff(302)},
    "tags": {"get": staff(200)},
    "tag": {"get": staff(200)},
    "shoppers": {"get": staff(200)},
    "shopper": {"get": staff(200)},
    "ask-tag": {"post": staff(302)},
    "ask-pair": {"post": department(302)},
    "take-back": {"post": staff(302)},
    "queue": {"get": staff(200)},
    "decide": {"post": department(200)},
    "look-ahead": {"post": staff(200)},
    "renew": {"post": staff(200)},
    "skip": {"post": department(200)},
    "undo-skip": {"post": department(200)},
    "undo": {
        "post": department(200) | each(("admin", "insider"), 409)
    },  # the decision is the curator's
    "undo-unsaved": {"post": staff(200)},
    "grid-undo-unsaved": {"post": staff(200)},
    "grid": {"get": staff(200)},
    "grid-decide": {"post": department(200)},
    "grid-skip": {"post": department(200)},
    "grid-undo": {"post": department(200) | each(("admin", "insider"), 409)},
    "grid-undo-skip": {"post": department(200)},
    "pass-on": {"post": department(200)},
    "undo-pass": {"post": department(200)},
    "referrals": {"get": staff(403) | {"admin": 200}},
    "referral-open": {"post": staff(403) | {"admin": 302}},
    "referral-return": {"post": staff(403) | {"admin": 302}},
    "my-decisions": {"get": staff(200)},
    "undo-answer": {"post": department(302)},
    "product-history": {"get": staff(200)},
    "offer-history": {"get": staff(200)},
    # The portal
    "portal": {"get": also_admin(sellers(200))},
    "portal-template": {"get": also_admin(sellers(200))},
    "portal-receive": {"post": also_admin(sellers(302))},
    "portal-upload": {"get": also_admin(owner(200))},
    "portal-progress": {"get": also_admin(owner(200))},
    "portal-check": {"post": also_admin(owner(302))},
    "portal-confirm": {"post": also_admin(owner(302))},
    "portal-cancel": {"post": also_admin(owner(302))},
    "portal-report": {"get": also_admin(owner(200))},
    "portal-feeds": {"get": also_admin(sellers(200)), "post": also_admin(sellers(400))},
    **each(("portal-feed-fetch", "portal-feed-delete"), {"post": also_admin(owner(302))}),
    "portal-offers": {"get": sellers(200)},
    "portal-offer": {"get": owner(200)},
    "portal-withdraw": {"post": owner(302)},
    "portal-appeal": {"post": owner(302)},
    "portal-photo": {"get": owner(200)},
    "portal-products": {"get": sellers(200)},
    "portal-sell": {"get": sellers(200), "post": sellers(400)},  # the form is empty
    "portal-product-photo": {"get": sellers(200)},
    "portal-appeals": {"get": sellers(200)},
    "portal-take-back": {"post": owner(302)},
    "portal-keys": {"get": sellers(200), "post": sellers(200)},
    "portal-revoke": {"post": owner(302)},
    "portal-webhooks": {"get": sellers(200), "post": sellers(200)},
    "portal-webhook": {"get": owner(200)},
    "portal-webhook-test": {"post": owner(302)},
    "portal-webhook-delete": {"post": owner(302)},
    "portal-retry": {"post": owner(302)},
    # The sellers' API
    "api-feeds": {"get": sellers_keys(200), "post": sellers_keys(201)},
    "api-feed": {"get": owners_key(200), "delete": owners_key(204)},
    "api-feed-fetch": {"post": owners_key(202)},
    "api-uploads": {"get": sellers_keys(200), "post": sellers_keys(202)},
    "api-upload": {"get": owners_key(200)},
    "api-upload-preview": {"get": owners_key(200)},
    "api-upload-report": {"get": owners_key(200)},
    "api-upload-confirm": {"post": owners_key(202)},
    "api-upload-cancel": {"post": owners_key(200)},
    "api-mapping": {"get": sellers_keys(200), "put": sellers_keys(200)},
    "api-offers": {"get": sellers_keys(200), "put": sellers_keys(200), "patch": sellers_keys(200)},
    "api-offer": {
        "get": owners_key(200),
        "put": sellers_keys(201) | {"owner's key": 200},  # the rival gets an offer of its own
        "patch": owners_key(200),
        "delete": owners_key(204),
    },
    "api-withdrawals": {"post": sellers_keys(200)},
    "api-product": {"get": sellers_keys(200)},
    "api-lookup": each(("get", "post"), sellers_keys(200) | {"platform key": 200}),
    "api-appeals": {"get": sellers_keys(200), "post": owners_key(201)},
    "api-appeal": {"get": owners_key(200)},
    "api-appeal-withdraw": {"post": owners_key(200)},
    "api-webhooks": {"get": sellers_keys(200), "post": sellers_keys(201)},
    "api-webhook": {"get": owners_key(200), "delete": owners_key(204)},
    "api-webhook-deliveries": {"get": owners_key(200)},
    "api-webhook-test": {"post": owners_key(202)},
    # The platform's API
    "api-platform-uploads": {"get": platform(200), "post": platform(202)},
    "api-platform-upload": {"get": platform(404)},  # the upload is the owner's
    "api-platform-upload-preview": {"get": platform(404)},
    "api-platform-upload-report": {"get": platform(404)},
    "api-platform-upload-confirm": {"post": platform(404)},
    "api-platform-upload-cancel": {"post": platform(404)},
    "api-platform-offers": {"put": platform(200), "patch": platform(200)},
    "api-platform-withdrawals": {"post": platform(200)},
    "api-platform-groups": {"put": platform(200)},
    "api-platform-webhooks": {"get": platform(200), "post": platform(201)},
    "api-platform-webhook": each(("get", "delete"), platform(404)),  # the webhook is the owner's
    "api-platform-webhook-deliveries": {"get": platform(404)},
    "api-platform-webhook-test": {"post": platform(404)},
    # The storefront's API
    "api-events": {"post": storefront(200)},
    "api-recommendations": {"get": storefront(200)},
    "api-similar-products": {"get": storefront(200)},
    "api-chosen-together": {"get": storefront(200)},
    "api-similar-users": {"get": storefront(200)},
    "api-related-tags": {"get": storefront(200)},
    "api-search": {"get": storefront(200)},
    "api-users": {"delete": storefront(204)},
    "api-catalog": {"get": storefront(200)},
    "api-catalog-product": {"get": storefront(200)},
    "api-changes": {"get": storefront(200)},
    "api-photo": {"get": storefront(200)},
    "api-schema": {"get": DOCUMENTATION},
    "api-reference": {"get": DOCUMENTATION | {"anonymous": SIGN_IN}},
    "^api/": each(("get", "post", "put", "patch", "delete"), everyone(404)),
}
