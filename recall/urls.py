from django.urls import path

from recall.views import asking, shoppers, tags

# Keys and names are in the query: they are any text, and a path would not survive "a/../b".
urlpatterns = [
    path("tags", tags.index, name="tags"),
    path("tags/tag", tags.detail, name="tag"),
    path("tags/ask", asking.tag, name="ask-tag"),
    path("tags/ask-pair", asking.pair, name="ask-pair"),
    path("tags/answers/<int:decision_id>/take-back", asking.undo, name="take-back"),
    path("shoppers", shoppers.index, name="shoppers"),
    path("shoppers/shopper", shoppers.preview, name="shopper"),
]
