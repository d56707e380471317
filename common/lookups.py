from typing import Any

from django.db import models


@models.IntegerField.register_lookup
@models.ForeignObject.register_lookup
class Among(models.Lookup[Any]):
    """`in` for any number of keys. They go as one parameter, which Django need not look through."""

    lookup_name = "among"
    prepare_rhs = False

    def __init__(self, column: Any, keys: Any) -> None:
        numbers = keys.tolist() if hasattr(keys, "tolist") else keys
        super().__init__(column, ",".join(map(str, map(int, numbers))))

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        column, parameters = self.process_lhs(compiler, connection)
        if connection.vendor == "postgresql":
            return f"{column} = ANY(%s::bigint[])", (*parameters, f"{{{self.rhs}}}")
        return f"{column} IN (SELECT value FROM json_each(%s))", (*parameters, f"[{self.rhs}]")
