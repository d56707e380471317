"""How low `merge_at=auto` may go: as low as answers have earned, and no lower than audits allow."""
