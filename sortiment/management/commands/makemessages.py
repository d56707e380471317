from django.core.management.commands import makemessages


class Command(makemessages.Command):
    """Also finds the texts of `Message` and of a job's stages."""

    xgettext_options = [
        *makemessages.Command.xgettext_options,
        *("--keyword=Message", "--keyword=stage"),
    ]
