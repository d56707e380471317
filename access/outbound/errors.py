class RequestFailed(Exception):
    """The message can be shown to whoever gave the address."""

    def __init__(
        self,
        message: str,
        *,
        passing: bool = False,
        host_wide: bool = False,
        retry_after: float | None = None,
    ) -> None:
        super().__init__(message)
        # The same request may succeed later.
        self.passing = passing
        # Any other path on the server would have failed alike.
        self.host_wide = host_wide
        # For how many seconds the server asks to be left alone.
        self.retry_after = retry_after
