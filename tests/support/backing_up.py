"""A small installation with something of every awkward kind, and ways to compare two."""

from io import BytesIO

from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from engines.versions.services import save_version
from feeds.uploads.services import receive_upload
from jobs import outbox
from publishing.publisher import publish_waiting
from sortiment.ops.backups.loading import present_layout
from sortiment.ops.stored_files import files_under
from tests.support.pictures import picture, store_photo
from tests.support.selling import Portal

AWKWARD = 'A "quote", a \\N,\r\n\\.\nand 茶 🍵\t%s'


def stock_installation():
    """A seller at the portal, with offers, a photo, a model and an upload that waits."""
    from django.apps import apps

    portal = Portal("acme")
    portal.stock("1", "2", price="19.90", tags=["steel"], category="Kitchen > Kettles")
    portal.offers().filter(external_id="1").update(description=AWKWARD)
    png = BytesIO()
    picture(1).save(png, "PNG")
    portal.photo = store_photo(png.getvalue())
    model = save_version(kind="a", file_format="1", files={"w.gz": b"\0\xff"}, fingerprint="f")
    apps.get_model("encoders.PhotoVector").objects.create(
        photo=portal.photo, version=model, vector=bytes(range(256))
    )
    outbox.drain()
    publish_waiting()
    send_upload(portal, "3")
    return portal


def send_upload(portal, offer_id):
    file = SimpleUploadedFile("offers.csv", f"id,title\n{offer_id},Teapot\n".encode())
    return receive_upload(seller_id=portal.seller_id, file=file)


def all_rows():
    from django.apps import apps

    kept = present_layout().tables()
    return {
        model._meta.db_table: [
            [bytes(value) if isinstance(value, memoryview) else value for value in row]
            for row in model._base_manager.order_by("pk").values_list()
        ]
        for model in apps.get_models(include_auto_created=True)
        if model._meta.db_table in kept
    }


def all_files():
    def read(name):
        with default_storage.open(name) as file:
            return file.read()

    folders = ("models", "photos", "uploads")
    return {name: read(name) for folder in folders for name in files_under(folder)}


def empty_database():
    call_command("flush", interactive=False, inhibit_post_migrate=True, verbosity=0)
