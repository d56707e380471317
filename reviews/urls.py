from django.urls import path

from reviews.desk import views
from reviews.escalation import views as referrals_views
from reviews.grid import views as grid_views
from reviews.history import views as history_views

urlpatterns = [
    path("review/<slug:kind>", views.queue_page, name="queue"),
    path("review/<slug:kind>/ahead", views.look_ahead, name="look-ahead"),
    path("review/<slug:kind>/renew", views.renew, name="renew"),
    path("review/<slug:kind>/items/<int:item_id>/decide", views.decide, name="decide"),
    path("review/<slug:kind>/items/<int:item_id>/skip", views.skip, name="skip"),
    path("review/<slug:kind>/items/<int:item_id>/undo-skip", views.undo_skip, name="undo-skip"),
    path("review/<slug:kind>/decisions/<int:decision_id>/undo", views.undo, name="undo"),
    path("review/<slug:kind>/undo-unsaved", views.undo_unsaved, name="undo-unsaved"),
    path("review/<slug:kind>/grid", grid_views.page, name="grid"),
    path("review/<slug:kind>/grid/decide", grid_views.decide, name="grid-decide"),
    path("review/<slug:kind>/grid/skip", grid_views.skip, name="grid-skip"),
    path("review/<slug:kind>/grid/undo-unsaved", grid_views.undo_unsaved, name="grid-undo-unsaved"),
    path("review/<slug:kind>/grid/undo/<int:decision_id>", grid_views.undo, name="grid-undo"),
    path(
        "review/<slug:kind>/grid/undo-skip/<int:item_id>",
        grid_views.undo_skip,
        name="grid-undo-skip",
    ),
    path("review/<slug:kind>/items/<int:item_id>/pass", referrals_views.pass_on, name="pass-on"),
    path(
        "review/<slug:kind>/items/<int:item_id>/undo-pass", referrals_views.undo, name="undo-pass"
    ),
    path("referrals", referrals_views.index, name="referrals"),
    path("referrals/<int:referral_id>/open", referrals_views.take_up, name="referral-open"),
    path("referrals/<int:referral_id>/return", referrals_views.send_back, name="referral-return"),
    path("decisions", history_views.decisions, name="my-decisions"),
    path("decisions/<int:decision_id>/undo", history_views.undo, name="undo-answer"),
]
