"""Scheduling the engines' runs."""
