"""A synthetic marketplace for the demo and the tests.

Every seller, brand, author, book, barcode and shopper is made up by this code from a seed.
"""
