from django.core.files.storage import default_storage
from django.http import FileResponse, Http404, HttpRequest
from django.utils.cache import patch_cache_control
from django.views.decorators.http import require_safe

from catalog.photos.files import file_name

A_YEAR = 365 * 24 * 3600


@require_safe
def photo(request: HttpRequest, sha256: str, size: str) -> FileResponse:
    try:
        file = default_storage.open(file_name(sha256, size))
    except FileNotFoundError:
        raise Http404 from None
    response = FileResponse(file, content_type="image/jpeg")
    # The address names the content. Private: a proxy must not pass it to those not signed in.
    patch_cache_control(response, private=True, immutable=True, max_age=A_YEAR)
    return response
