"""Loaded in every template."""

from django import template

from common.wording import worded

register = template.Library()
register.filter(worded)
