from django.contrib.auth.views import LogoutView
from django.urls import path

from access.preferences import set_preferences
from access.second_factor.views import second_factor
from access.sign_in import views
from access.signed_in import open_to_sellers

urlpatterns = [
    path("sign-in", views.SignIn.as_view(), name="sign-in"),
    path("sign-out", open_to_sellers(LogoutView.as_view()), name="sign-out"),
    path("password", open_to_sellers(views.ChangePassword.as_view()), name="change-password"),
    path("second-factor", second_factor, name="second-factor"),
    path("preferences", set_preferences, name="preferences"),
]
