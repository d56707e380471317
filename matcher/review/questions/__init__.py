"""Which questions and audits are open for the curators."""
