"""Reading a seller's offers from the file they already have. docs/columns.md has the rules."""
