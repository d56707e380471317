"""The category tree. Every change is a form, then a preview, then the same form confirmed."""

import tempfile
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, cast

from django.contrib import messages
from django.core import signing
from django.http import FileResponse, Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_http_methods

from access.signed_in import admin_required
from catalog.categories.paths import SEPARATOR
from catalog.models import Category, PolicyChange
from catalog.policies.services import Author
from catalog.taxonomy import operations, previews, refiling, reverts, saving, selectors
from catalog.taxonomy.draft import Edit
from common.errors import Refused
from common.pages import key_in, page_of
from common.wording import worded
from feeds import taxonomy
from feeds.tables import write_table

PAGE_SIZE = 100
ROWS_PREVIEWED = 200
SPARE_PARTS = 2
REMOVALS_SHOWN = 50
# A worker refiles the rest.
BATCHES_WHILE_WAITING = 3
_SALT = "taxonomy"


@require_GET
@admin_required
def tree(request: HttpRequest, key: int | None = None) -> HttpResponse:
    return _tree_page(request, get_object_or_404(Category, pk=key) if key else None)


@require_http_methods(["GET", "POST"])
@admin_required
def change(request: HttpRequest) -> HttpResponse:
    if request.method == "GET":
        # As when the language is switched on a preview.
        return redirect("taxonomy")
    given = request.POST.copy()
    # The page that the form was on. Another admin may have retired its category since.
    here = Category.objects.filter(pk=key_in(given, "key")).first()
    try:
        if given.get("step") == "import" and "listed" not in given:
            given["listed"] = signing.dumps(_uploaded(request), salt=_SALT, compress=True)
        edit = _edit(given)
        if "seal" not in given:
            return _preview_page(request, edit, given, here)
        author = Author(request.user.get_username(), PolicyChange.Origin.TAXONOMY)
        saving.apply(edit, by=author, seal=given.get("seal"))
    except Refused as refusal:
        return _tree_page(request, here, refusal=worded(refusal).replace("\0", ""), given=given)
    refiling.refile_offers(most_batches=BATCHES_WHILE_WAITING)
    messages.success(request, _("The tree is changed. The worker now brings the scores along."))
    if here:
        here.refresh_from_db()
        shown = here.parent_id if here.is_retired else here.pk
        if shown:
            return redirect("taxonomy-category", shown)
    return redirect("taxonomy")


@require_GET
@admin_required
def download(request: HttpRequest) -> FileResponse:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "categories.csv")
        write_table(path, *taxonomy.tree_table())
        return FileResponse(path.open("rb"), as_attachment=True)


def _tree_page(
    request: HttpRequest,
    here: Category | None,
    *,
    refusal: str = "",
    given: QueryDict | None = None,
) -> HttpResponse:
    query, every = request.GET.get("q", "").strip(), selectors.branches()
    if query:
        shown = [each for each in every if selectors.is_found_by(each.category, query)]
    else:
        shown = [each for each in every if each.category.parent_id == (here and here.pk)]
    context: dict[str, Any] = {
        "here": here,
        "query": query,
        "page": page_of(request, shown, PAGE_SIZE),
        "tree": [each.category for each in every if not each.is_own_name],
        "is_refiling": refiling.has_work(),
        "refusal": refusal,
        "given": given or {},
        "removals": () if here or query else reverts.revertible()[:REMOVALS_SHOWN],
    }
    if here:
        typed = _parts(given) if given and given.get("step") == "split" else None
        context |= {
            "above": [
                e.category for e in every if here.path.startswith(e.category.path + SEPARATOR)
            ],
            "offers": next((each.offers for each in every if each.category == here), 0),
            "former_paths": selectors.former_paths(here),
            "parts": (typed or selectors.split_parts(here)) + [("", "")] * SPARE_PARTS,
        }
    return render(request, "console/taxonomy/tree.html", context, status=400 if refusal else 200)


def _preview_page(
    request: HttpRequest, edit: Edit, given: QueryDict, here: Category | None
) -> HttpResponse:
    preview = previews.preview(edit)
    tables = (preview.changes, preview.flows, preview.policies)
    context = {
        "here": here,
        "step": given["step"],
        "preview": preview,
        "most": ROWS_PREVIEWED,
        "is_cut": any(len(rows) > ROWS_PREVIEWED for rows in tables),
        "fields": [
            (name, value)
            for name, values in given.lists()
            for value in values
            if name != "csrfmiddlewaretoken"
        ],
    }
    return render(request, "console/taxonomy/preview.html", context)


def _edit(given: QueryDict) -> Edit:
    def typed(*names: str) -> dict[str, Any]:
        return {name: given.get(name, "") for name in names}

    match given.get("step"):
        case "create":
            path = f"{given.get('category', '')} > {operations.checked_path(given.get('path', ''))}"
            return partial(operations.create, path=path, **typed("external_id"))
        case "rename":
            return partial(operations.rename, **typed("category", "name", "external_id"))
        case "move":
            return partial(operations.move, **typed("category", "parent"))
        case "merge":
            return partial(operations.merge, **typed("category", "into"))
        case "split":
            return partial(operations.split, parts=_parts(given), **typed("category"))
        case "retire":
            return partial(operations.retire, **typed("category"))
        case "revert":
            return partial(reverts.revert, change=key_in(given, "change"))
        case "import":
            try:
                rows = signing.loads(given.get("listed", ""), salt=_SALT)
            except signing.BadSignature:
                raise Refused(_("Choose the file again.")) from None
            return partial(taxonomy.import_tree, listed=[taxonomy.Listed(*row) for row in rows])
    raise Http404


def _parts(given: QueryDict) -> list[tuple[str, str]]:
    pairs = zip(given.getlist("part"), given.getlist("words"), strict=False)
    return [pair for pair in pairs if "".join(pair).strip()]


def _uploaded(request: HttpRequest) -> list[taxonomy.Listed]:
    if "file" not in request.FILES:
        raise Refused(_("Choose the file again."))
    return taxonomy.read_tree(cast("BinaryIO", request.FILES["file"]))
