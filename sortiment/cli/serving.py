import signal
from collections.abc import Callable
from ipaddress import ip_address

import click

from common.errors import Refused
from sortiment.cli.common import open_installation, say
from sortiment.demo.installation import enter_demo_home, load_sample, sign_ins
from sortiment.ops.serving.supervisor import HOST, Supervisor, require_free_port

ALL_QUEUES = ("cpu", "gpu")

port_option = click.option(
    "--port",
    type=click.IntRange(1, 65535),
    default=8000,
    metavar="N",
    help="The port to listen on. Default: 8000.",
)


@click.command()
@port_option
def serve(port: int) -> None:
    """Serve the pages and the API, with a worker.

    Web server, Celery worker and scheduler run together on loopback. Ctrl-C stops all three.
    """
    require_free_port(port)
    open_installation()
    from django.conf import settings

    from access.services import create_first_admin

    def introduce_admin() -> list[str]:
        if admin := create_first_admin():
            return ["Sign in as {} with the password {}".format(*admin), "It is shown only now."]
        if not settings.STAFF_PASSWORDS:
            return ["Sign in with your company account."]
        return ["To get a new password: sortiment user reset NAME"]

    _serve(port, introduce_admin)


@click.command()
@port_option
@click.option(
    "--offers",
    metavar="N",
    type=click.IntRange(100, 5000),
    default=1500,
    show_default=True,
    help="About how many offers to make, on the first start.",
)
def demo(port: int, offers: int) -> None:
    """Serve a synthetic sample marketplace.

    It lives in a home of its own, and never touches SORTIMENT_HOME, DATABASE_URL or REDIS_URL.
    """
    require_free_port(port)
    home = enter_demo_home()
    progress = open_installation()
    load_sample(size=offers, progress=progress)
    progress.close()
    _serve(
        port,
        lambda: [
            *(f"Sign in as {name} with the password {word}" for name, word in sign_ins(home)),
            f"The offers are synthetic. To start afresh, stop and delete {home}",
        ],
    )


@click.command()
@click.option(
    "--queue",
    "queues",
    type=click.Choice(ALL_QUEUES),
    multiple=True,
    default=ALL_QUEUES,
    help="Take work from this queue only. Default: all.",
)
@click.option(
    "--processes",
    type=click.IntRange(1, 256),
    metavar="N",
    help="How many share the work of the cpu queue. Default: one for each core, up to 8.",
)
@click.option("--no-scheduler", is_flag=True, help="Leave the timetable to `sortiment scheduler`.")
def worker(queues: tuple[str, ...], processes: int | None, no_scheduler: bool) -> None:
    """Run a further worker, without the web server."""
    open_installation()
    _prepare_to_stay()
    with Supervisor() as supervisor:
        supervisor.start_worker(queues, processes, scheduler=not no_scheduler)
        say("The worker is running. Ctrl-C stops it.")
        supervisor.watch()


def _ip_address(context: click.Context, option: click.Parameter, text: str) -> str:
    try:
        return HOST if text == "localhost" else str(ip_address(text))
    except ValueError:
        raise click.BadParameter("it must be an IP address, such as 0.0.0.0 for all.") from None


@click.command()
@click.option(
    "--host",
    default=HOST,
    callback=_ip_address,
    metavar="ADDRESS",
    help="The address to listen on. Default: 127.0.0.1.",
)
@port_option
@click.option(
    "--processes",
    type=click.IntRange(1, 256),
    default=1,
    metavar="N",
    help="How many processes serve. Default: 1.",
)
def web(host: str, port: int, processes: int) -> None:
    """Serve the pages and the API, without a worker."""
    require_free_port(port, host)
    open_installation()
    from django.conf import settings
    from django.db import connection

    from access.models import User

    # Requests succeed without the queue, so its absence keeps no web server from starting.
    try:
        _prepare_to_stay()
    except Refused as refusal:
        say(f"Warning: {refusal}")
    with Supervisor() as supervisor:
        supervisor.start_web(port, host=host, processes=processes)
        # Unlike `serve`, it shows no password: what it prints ends up in logs.
        if not (settings.OIDC_ISSUER or User.objects.exists()):
            say("Nobody can sign in yet. Add an admin: sortiment user add NAME --role admin")
        say(f"The web server is listening on {host}, port {port}. Ctrl-C stops it.")
        connection.close()
        supervisor.watch()


@click.command()
def scheduler() -> None:
    """Tell the workers when to look for lost and due work."""
    open_installation()
    from django.db import connection

    _prepare_to_stay()
    with Supervisor() as supervisor:
        supervisor.start_scheduler()
        say("The scheduler is running. Ctrl-C stops it.")
        connection.close()
        supervisor.watch()


def _serve(port: int, greeting: Callable[[], list[str]]) -> None:
    from django.db import connection

    _prepare_to_stay()
    with Supervisor() as supervisor:
        supervisor.start_worker(ALL_QUEUES)
        supervisor.start_web(port)
        # Only now: a start that fails must not use up the one showing of a password.
        lines = [f"Sortiment is running at http://{HOST}:{port}/", *greeting(), "Ctrl-C stops it."]
        click.echo("\n  ".join(lines))
        connection.close()
        supervisor.watch()
        say("Stopping.")


def _prepare_to_stay() -> None:
    from kombu.exceptions import OperationalError

    from jobs.broker import waiting_messages

    # A shell starts a background command with Ctrl-C ignored, and its children would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        waiting_messages()
    except OperationalError as error:
        raise Refused(f"Cannot use the queue: {error}") from None
