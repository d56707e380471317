"""Shadow mode for admins: what going live would publish, and the switch."""
