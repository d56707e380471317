"""Files that sellers keep at an address, which a worker fetches on a schedule."""
