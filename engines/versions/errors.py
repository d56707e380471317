from common.errors import Repairable


class CorruptModel(Repairable):
    """A version's file is missing, or is not the file that was saved."""

    def __init__(self, message: str, version_id: int) -> None:
        super().__init__(message)
        self.version_id = version_id

    def repair(self) -> str:
        from engines.versions.files import write_off

        return write_off(self.version_id, reason=str(self))
