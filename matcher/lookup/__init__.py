"""Which published products an offer is likeliest to be, before it is listed. Nothing is stored."""
