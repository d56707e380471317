"""What the matcher is called in the other packages' tables."""

JOB = "match"
QUEUE = "match"
SAME, DIFFERENT = "same", "different"
TEXT_MODEL = "match-text"
DECISION_MODEL = "match-decision"
