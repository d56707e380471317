from http import HTTPStatus
from typing import Any
from uuid import UUID

from django.http import StreamingHttpResponse
from rest_framework import serializers as fields
from rest_framework.exceptions import ParseError, Throttled
from rest_framework.parsers import MultiPartParser
from rest_framework.renderers import JSONRenderer
from rest_framework.request import Request
from rest_framework.response import Response

from access.api.operations import CSV, Operation
from access.api.parsing import Query, TooLarge, require_length
from catalog import limits
from feeds.models import Upload
from feeds.uploads.mappings import load_mapping, preview_upload, save_mapping
from feeds.uploads.progress import upload_progress
from feeds.uploads.reports import report_file
from feeds.uploads.selectors import uploads_of
from feeds.uploads.services import TooManyUploads, cancel_upload, confirm_upload, receive_upload
from partners.api.base import Conflict, SellerView, one_of, refusal_as_conflict, refuse_blanks
from partners.api.offer_shapes import CodeField, Shape, UploadReportSerializer
from partners.api.paging import PageQuery, newest_first, page_of
from partners.api.strict import Text, TrueOrFalse

# Room for the multipart headers around a file of the greatest size.
_ENVELOPE_BYTES = 16 * 1024
_BACKLOG_WAIT_SECONDS = 30


class ProgressSerializer(Shape):
    done = fields.IntegerField()
    total = fields.IntegerField()

    def get_attribute(self, instance: Upload) -> dict[str, int] | None:
        rows = upload_progress(instance)
        return {"done": rows[0], "total": rows[1]} if rows else None


class UploadSerializer(Shape):
    id = fields.UUIDField(source="public_id")
    file_name = fields.CharField()
    mode = fields.ChoiceField(Upload.Mode.values)
    dry_run = fields.BooleanField()
    status = fields.ChoiceField(Upload.Status.values)
    progress = ProgressSerializer(allow_null=True, help_text="In rows, while it is importing.")
    created_at = fields.DateTimeField()
    finished_at = fields.DateTimeField(allow_null=True)
    error = fields.CharField(help_text="Why it was refused, held, cancelled or reverted.")
    error_code = CodeField("error")
    report = UploadReportSerializer(allow_null=True)


# Strict, because a misspelt `dry_run` would otherwise import the file.
class NewUploadSerializer(Query):
    """A file of offers, in any of the feed formats."""

    file = fields.FileField(allow_empty_file=True)
    mode = fields.ChoiceField(
        Upload.Mode.values,
        default=Upload.Mode.MERGE.value,
        help_text="`merge` stores each row. `update` changes only the file's columns. "
        "`prices` changes only prices, stock and shipping. "
        "`replace` also withdraws the offers that the file lacks.",
    )
    dry_run = TrueOrFalse(default=False, help_text="Check it, to be confirmed later.")
    header_row = fields.IntegerField(
        required=False,
        min_value=1,
        max_value=limits.ROWS_ABOVE_HEADER + 1,
        help_text="The row with the headings, if the wrong one is found.",
    )


class ColumnSerializer(Shape):
    heading = fields.CharField()
    field = fields.CharField(help_text="What it is read as.")
    samples = fields.ListField(child=fields.CharField())


class PreviewSerializer(Shape):
    format = fields.CharField()
    columns = ColumnSerializer(many=True)
    missing = fields.ListField(child=fields.CharField(), help_text="Needed, but not found.")
    header_row = fields.IntegerField(allow_null=True)


class OwnUploadView(SellerView):
    topic = "Uploads"
    shape: Any = UploadSerializer
    upload_route = "api-upload"

    def upload(self, public_id: UUID) -> Upload:
        return one_of(uploads_of(self.sender_id), public_id)

    def accepted(self, upload: Upload) -> Response:
        address = self.address(self.upload_route, upload.public_id)
        return Response(self.shape(upload).data, HTTPStatus.ACCEPTED, headers={"Location": address})


class UploadsView(OwnUploadView):
    parser_classes = (MultiPartParser,)

    @Operation("List uploads", {200: page_of(UploadSerializer)}, query=PageQuery, errors=[404])
    def get(self, request: Request) -> Response:
        """The newest first."""
        return newest_first(self, uploads_of(self.sender_id), self.shape)

    @Operation("Upload a file", {202: UploadSerializer}, body=NewUploadSerializer)
    def post(self, request: Request) -> Response:
        """A worker imports it. Ask at `Location` until it is neither waiting nor importing."""
        if len(request.FILES.getlist("file")) != 1:
            raise ParseError("Send one file, as the multipart field 'file'.")
        refuse_blanks(request.POST)
        try:
            return self.accepted(receive_upload(seller_id=self.sender_id, **self.body()))
        except TooManyUploads as refusal:
            raise Throttled(_BACKLOG_WAIT_SECONDS, str(refusal)) from None

    def check_length(self, request: Request) -> None:
        require_length(request)
        # Before the body is read, so that an oversized one never reaches the disk.
        length = request.headers.get("Content-Length", "")
        if length.isdecimal() and int(length) > limits.FILE_BYTES + _ENVELOPE_BYTES:
            raise TooLarge(
                f"A file may have at most {limits.FILE_BYTES // limits.MEGABYTE:,} MB. "
                "Compress it with gzip, or send it in parts."
            )


class UploadView(OwnUploadView):
    @Operation("Get an upload", {200: UploadSerializer})
    def get(self, request: Request, id: UUID) -> Response:
        return Response(self.shape(self.upload(id)).data)


class PreviewView(OwnUploadView):
    @Operation("Preview an upload", {200: PreviewSerializer}, errors=[409])
    def get(self, request: Request, id: UUID) -> Response:
        """How its columns are read, while its file is kept. If refused, by your present mapping."""
        with refusal_as_conflict():
            return Response(PreviewSerializer(preview_upload(self.upload(id))).data)


class _AcceptsCSV(JSONRenderer):
    """Lets a request ask for CSV. Only errors are rendered, and they stay JSON."""

    media_type = CSV


class ReportView(OwnUploadView):
    renderer_classes = (_AcceptsCSV, JSONRenderer)

    @Operation("Download the report", {200: CSV}, errors=[409])
    def get(self, request: Request, id: UUID) -> StreamingHttpResponse:
        """Every refused row and warning."""
        upload = self.upload(id)
        if upload.report is None:
            raise Conflict(f"This upload has no report: its status is {upload.status}.")
        saved_as = {"Content-Disposition": f'attachment; filename="report-{upload.public_id}.csv"'}
        return StreamingHttpResponse(report_file(upload), f"{CSV}; charset=utf-8", headers=saved_as)


class ConfirmView(OwnUploadView):
    @Operation("Confirm an upload", {202: UploadSerializer}, errors=[409])
    def post(self, request: Request, id: UUID) -> Response:
        """Imports a checked file, or a held one, as its report announces."""
        with refusal_as_conflict():
            return self.accepted(confirm_upload(self.upload(id)))


class CancelView(OwnUploadView):
    @Operation("Cancel an upload", {200: UploadSerializer}, errors=[409])
    def post(self, request: Request, id: UUID) -> Response:
        """One that is waiting, checked or held."""
        with refusal_as_conflict():
            return Response(self.shape(cancel_upload(self.upload(id))).data)


class MappingSerializer(Shape):
    columns = fields.DictField(
        child=Text(), help_text="For each heading of yours, the column that it means."
    )


class MappingView(SellerView):
    topic = "Uploads"

    @Operation("Get the column mapping", {200: MappingSerializer})
    def get(self, request: Request) -> Response:
        return Response({"columns": load_mapping(self.seller_id)})

    @Operation(
        "Save the column mapping",
        {200: MappingSerializer},
        body=MappingSerializer,
        example={"columns": {"Art.-Nr.": "id", "Bezeichnung": "title"}},
    )
    def put(self, request: Request) -> Response:
        """Replaces the present one, and holds for every file from now on."""
        saved = save_mapping(seller_id=self.seller_id, mapping=self.body()["columns"])
        return Response({"columns": saved})
