"""Families: the products of one model that differ in colour, size, voltage, capacity or flavour."""
