from django.urls import path

from partners.api.platform import batches, uploads

urlpatterns = [
    path("uploads", uploads.UploadsView.as_view(), name="api-platform-uploads"),
    path("uploads/<uuid:id>", uploads.UploadView.as_view(), name="api-platform-upload"),
    *(
        path(f"uploads/<uuid:id>/{step}", view.as_view(), name=f"api-platform-upload-{step}")
        for step, view in (
            ("preview", uploads.PreviewView),
            ("report", uploads.ReportView),
            ("confirm", uploads.ConfirmView),
            ("cancel", uploads.CancelView),
        )
    ),
    path("offers", batches.OffersView.as_view(), name="api-platform-offers"),
    path("withdrawals", batches.WithdrawalsView.as_view(), name="api-platform-withdrawals"),
    path("groups", batches.GroupsView.as_view(), name="api-platform-groups"),
]
