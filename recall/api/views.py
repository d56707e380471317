"""Answers are plain dictionaries: a serializer for each result would cost more than finding it."""

from collections.abc import Callable, Iterable
from http import HTTPStatus
from typing import Any

from django.http import HttpRequest, HttpResponseBase
from django.utils import translation
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from access.api.base import HasStorefrontKey, StorefrontRateThrottle
from access.api.operations import Operation
from access.api.parsing import AlwaysJSON, BoundedJSONParser, Query, require_length
from catalog.products.plain_sql import product_keys
from recall.api import limits, selectors, serializers, shapes
from recall.api.serializers import Values
from recall.api.services import store_batch
from recall.core.scoring.reasons import Kind
from recall.events.intake import erase_shopper
from recall.serving import lookups
from recall.serving.tags import Neighbour, Tag, find_tag
from recall.serving.wording import Why

DECIMALS = 6


class EventsParser(BoundedJSONParser):
    most_bytes = limits.BODY_BYTES


class StorefrontView(APIView):
    topic = "Storefront"
    permission_classes = (HasStorefrontKey,)
    throttle_classes = (StorefrontRateThrottle,)
    parser_classes = (EventsParser,)
    content_negotiation_class = AlwaysJSON
    # One for all requests: validating keeps no state, and copying the fields is slow.
    query_serializer: Query

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        # The language that a query asks for must not outlast it.
        with translation.override("en"):
            return super().dispatch(request, *args, **kwargs)

    def query(self) -> Values:
        query = dict(self.query_serializer.run_validation(self.request.query_params))
        translation.activate(query.get("language", "en"))
        return query


class EventsView(StorefrontView):
    @Operation("Post events", {200: shapes.EventReport}, body=shapes.EventBatch)
    def post(self, request: Request) -> Response:
        """A faulty event is listed in `rejected`, and the others are stored."""
        require_length(request)
        batch = serializers.BatchSerializer(data=request.data)
        batch.is_valid(raise_exception=True)
        report = store_batch(batch.validated_data["events"])
        rejected = [{"index": each["row"], "reason": each["reason"]} for each in report.rejected]
        return Response(
            {"created": report.created, "unchanged": report.unchanged, "rejected": rejected}
        )


class RecommendationsView(StorefrontView):
    query_serializer = serializers.RecommendationsQuery()

    @Operation("Recommend products", {200: shapes.Recommendations})
    def get(self, request: Request) -> Response:
        query = self.query()
        options: Values = _scope(query) | {"blend": query["method"] == "blend", "published": True}
        if "user" in query:
            return _products(lookups.recommend_for_shopper(query["user"], **options))
        viewed = query.get("viewed", [])
        keys = product_keys(viewed)
        return _products(
            lookups.recommend_for_views([keys[each] for each in viewed if each in keys], **options),
            unknown=[each for each in viewed if each not in keys],
        )


class SimilarProductsView(StorefrontView):
    query_serializer = serializers.SimilarProductsQuery()

    @Operation("Find similar products", {200: shapes.SimilarProducts}, errors=[404])
    def get(self, request: Request) -> Response:
        return self._about_product(lookups.similar_products)

    def _about_product(self, find: Callable[..., list[lookups.Result]]) -> Response:
        query = self.query()
        if query.get("product"):
            product = product_keys([query["product"]]).get(query["product"])
        else:
            product = selectors.product_of_offer(query["seller"], query["id"])
        if product is None or not (public_id := lookups.published_id(product)):
            raise NotFound("There is no such product.")
        return _products(find(product, published=True, **_scope(query)), product=public_id)


class ChosenTogetherView(SimilarProductsView):
    @Operation("Find what is chosen with a product", {200: shapes.SimilarProducts}, errors=[404])
    def get(self, request: Request) -> Response:
        return self._about_product(lookups.chosen_together)


class SearchView(StorefrontView):
    query_serializer = serializers.SearchQuery()

    @Operation("Search products", {200: shapes.FoundProducts})
    def get(self, request: Request) -> Response:
        query = self.query()
        return _products(lookups.search(query["q"], published=True, **_scope(query)))


class SimilarUsersView(StorefrontView):
    query_serializer = serializers.SimilarUsersQuery()

    @Operation("Find similar users", {200: shapes.SimilarUsers})
    def get(self, request: Request) -> Response:
        query = self.query()
        results = [
            {"user": name, "score": round(score, DECIMALS), "why": why._asdict()}
            for name, score, why in lookups.similar_shoppers(query["user"], **_scope(query))
        ]
        return Response({"results": results})


class RelatedTagsView(StorefrontView):
    query_serializer = serializers.RelatedTagsQuery()

    @Operation("Find related tags", {200: shapes.RelatedTags}, errors=[404])
    def get(self, request: Request) -> Response:
        query = self.query()
        found = find_tag(query["tag"])
        if found is None or found.is_banned:
            raise NotFound("There is no such tag.")
        tag = found.head
        return Response(
            {
                "tag": tag.name,
                "synonyms": sorted({each.name for each in tag.synonyms()} - {tag.name}),
                "results": [_related(tag, each) for each in tag.neighbours(**_scope(query))],
            }
        )


class UsersView(StorefrontView):
    query_serializer = serializers.UserQuery()

    @Operation("Erase a user", {204: None})
    def delete(self, request: Request) -> Response:
        erase_shopper(self.query()["user"])
        return Response(status=HTTPStatus.NO_CONTENT)


def _scope(query: Values) -> Values:
    return {"limit": query["limit"], "category": query["category"]}


def _products(results: Iterable[lookups.Result], **about: Any) -> Response:
    described = [
        {
            "product": card.public_id,
            "title": card.title,
            "seller": card.seller,
            "id": card.offer_id,
            "score": round(score, DECIMALS),
            "why": why._asdict(),
        }
        for card, score, why in results
    ]
    return Response({**about, "results": described})


def _related(tag: Tag, neighbour: Neighbour) -> Values:
    why = Why(Kind.RELATED_TAG.value, neighbour.why, tag.name, neighbour.tag.name)
    return {
        "tag": neighbour.tag.name,
        "score": round(neighbour.weight, DECIMALS),
        "why": why._asdict(),
    }
