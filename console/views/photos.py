from django.http import FileResponse, HttpRequest
from django.views.decorators.http import require_safe

from catalog.photos.files import photo_response

A_YEAR = 365 * 24 * 3600


@require_safe
def photo(request: HttpRequest, sha256: str, size: str) -> FileResponse:
    return photo_response(sha256, size, max_age=A_YEAR)
