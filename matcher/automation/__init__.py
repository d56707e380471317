"""What pages show of the thresholds: what is earned, and what a change would do."""
