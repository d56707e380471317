"""Reading a seller's offers from the file they already have. docs/importing.md has the rules."""
