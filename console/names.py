"""The console's jobs, and a shadow report's kinds of finding as people read them."""

from django.utils.translation import gettext_lazy as _

CENSUS_JOB, REPORT_JOB = "census", "shadow-report"

LABELS = {
    "product.created": _("Products created"),
    "product.merged": _("Products merged"),
    "product.split": _("Products split off"),
    "product.redirected": _("Ids redirected"),
    "product.removed": _("Products removed"),
    "offers.added": _("Products with new offers"),
    "offers.withdrawn": _("Products with withdrawn offers"),
    "offers.moved": _("Products that lose offers to others"),
    "offers.changed": _("Products with new prices or stock"),
    "category.changed": _("Categories changed"),
    "title.changed": _("Titles changed"),
    "photo.changed": _("Photos changed"),
    "best_offer.changed": _("Best offers changed"),
    "details.changed": _("Descriptions, attributes or galleries changed"),
    "family.changed": _("Variant families changed"),
    "joined": _("Several of your products, made one"),
    "parted": _("Parts of a product of yours that was split"),
    "enlarged": _("Your products that gained ungrouped offers"),
    "grouped": _("New groups of ungrouped offers"),
    "refiled": _("Products with an offer in another category"),
}
