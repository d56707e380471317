from typing import Any

from rest_framework import serializers as fields

Shape = fields.Serializer[Any]


class ReportEntrySerializer(Shape):
    row = fields.IntegerField(help_text="The file's row, or the place in the batch, from 1.")
    id = fields.CharField(allow_null=True)
    reason = fields.CharField()


class BatchReportSerializer(Shape):
    created = fields.IntegerField()
    updated = fields.IntegerField()
    unchanged = fields.IntegerField()
    rejected = ReportEntrySerializer(many=True)
    warnings = ReportEntrySerializer(many=True)


class UploadReportSerializer(BatchReportSerializer):
    withdrawn = fields.IntegerField(default=0)
    withdrawn_examples = fields.ListField(child=fields.CharField(), default=list)
    rejected_count = fields.IntegerField()
    warning_count = fields.IntegerField()
