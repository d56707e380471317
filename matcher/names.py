"""What the matcher is called in the other packages' tables."""

from common.messages import Message

JOB, FRESH_JOB, NETWORKS_JOB = "match", "match-fresh", "match-networks"
REVERT_JOB = "revert-runs"
QUEUE = "match"
SAME, DIFFERENT = "same", "different"
# Different, and of one family; and no answer, for lack of something in the offers.
VARIANT, UNCLEAR = "variant", "unclear"
# Details of a decision: the merge or split that it is part of; the seal of what it replaces.
BY_HAND, REPLACE = "by_hand", "replace"
# Why an imported product is asked about, or one that was merged automatically.
MIXED, DOUBLE, DOUBTED = "mixed", "double", "doubted"
# In the payload of a question about one product: its two sides.
SIDES = "sides"
# In place of a text digest: the stored scores are for values that were reverted since.
REVERTED = "reverted"
TEXT_MODEL = "match-text"
DECISION_MODEL = "match-decision"
PHOTO_MODEL = "match-photo"
TEXT_ALONE = Message("Matching goes on by text alone.")
