"""What the recall engine is called in the other packages' tables."""

JOB = "recall"
LOCK = "recall"
EDGE_QUEUE, TAG_QUEUE, PAIR_QUEUE = QUEUES = ("edges", "tags", "similar")
CONFIRM, REJECT, SAME = "confirm", "reject", "same"
KEEP, BAN, RENAME = "keep", "ban", "rename"
VECTOR_MODEL = "tag-vectors"
USEFULNESS_MODEL = "tag-usefulness"
BLEND_MODEL = "blend"
WEIGHTING_MODEL = "edge-weighting"
