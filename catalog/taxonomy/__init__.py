"""Changing the category tree.

An operation edits a `Draft` in memory. `previews` says what the draft would do, `saving` stores it
in one short transaction, and `refiling` then moves the offers a batch at a time.
"""

JOB = "refiling"
