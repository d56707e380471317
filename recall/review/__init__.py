"""The queues of tags, edges and similar products."""
