import csv
import io
from collections.abc import Iterator
from itertools import chain

from django.http import Http404, HttpRequest, StreamingHttpResponse
from django.views.decorators.http import require_GET

from access.signed_in import admin_required
from catalog.exports import ExportTable
from common.bulk import batches
from console.labels import label_table
from feeds.tables.formulas import neutralise
from matcher.names import QUEUE as MATCH_QUEUE
from reviews.registry import queues

# Without it, spreadsheets guess another encoding.
BYTE_ORDER_MARK = "\ufeff"


@admin_required
@require_GET
def download(request: HttpRequest) -> StreamingHttpResponse:
    kind = request.GET.get("queue", MATCH_QUEUE)
    if kind not in {queue.kind for queue in queues()}:
        raise Http404
    return StreamingHttpResponse(
        _csv_pieces(label_table(kind)),
        content_type="text/csv; charset=utf-8",
        headers={"Content-Disposition": f'attachment; filename="labels-{kind}.csv"'},
    )


def _csv_pieces(table: ExportTable) -> Iterator[str]:
    columns, rows = table
    yield BYTE_ORDER_MARK
    for batch in batches(chain([columns], rows)):
        text = io.StringIO()
        csv.writer(text).writerows(
            [neutralise(cell) if isinstance(cell, str) else cell for cell in row] for row in batch
        )
        yield text.getvalue()
