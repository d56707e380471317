from typing import Any

from catalog.models import Category
from catalog.taxonomy.selectors import left_by_reverts
from common.choices import LongChoiceField


class CategoryField(LongChoiceField):
    def __init__(self, **options: Any) -> None:
        super().__init__(Category.objects.all(), shown="path", required=False, **options)

    def unlisted(self) -> set[int]:
        return left_by_reverts()
