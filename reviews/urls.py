from django.urls import path

from reviews import views

urlpatterns = [
    path("review/<slug:kind>", views.queue_page, name="queue"),
    path("review/<slug:kind>/ahead", views.look_ahead, name="look-ahead"),
    path("review/<slug:kind>/renew", views.renew, name="renew"),
    path("review/<slug:kind>/items/<int:item_id>/decide", views.decide, name="decide"),
    path("review/<slug:kind>/items/<int:item_id>/skip", views.skip, name="skip"),
    path("review/<slug:kind>/items/<int:item_id>/undo-skip", views.undo_skip, name="undo-skip"),
    path("review/<slug:kind>/decisions/<int:decision_id>/undo", views.undo, name="undo"),
]
