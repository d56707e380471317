"""The queue of doubtful pairs: its questions, how they are shown, and what answers do."""
