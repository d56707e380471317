from django.urls import path

from console.people import bulk_undo, disagreements
from console.people import views as people
from console.views import sellers

urlpatterns = [
    path("people", people.people, name="people"),
    path("people/<int:user_id>", people.person, name="person"),
    path("people/<int:user_id>/access", people.change_access, name="person-access"),
    path("people/<int:user_id>/withdraw", bulk_undo.withdraw, name="withdraw-decisions"),
    path("sellers", sellers.offer, name="sellers"),
    path("sellers/<int:seller_id>", sellers.seller, name="seller"),
    path("disagreements", disagreements.offer, name="disagreements"),
    path("disagreements/<int:decision_id>", disagreements.rule, name="resolve-disagreement"),
]
