from access.models import User
from catalog.models import Category


def test_account_is_changed_on_the_command_line(cli, admin, curator):
    books = Category.objects.create(name="Books", path="Books")

    cli("user", "departments", "curator", "books")
    cli("user", "role", "curator", "admin")
    cli("user", "disable", "admin")
    curator.refresh_from_db()
    assert (curator.role, curator.departments) == ("admin", [books.pk])
    assert "Books" in cli("user", "list").stdout

    cli("user", "enable", "admin")
    cli("user", "unlock", "admin")
    cli("user", "role", "curator", "seller", "--seller", "acme")
    curator.refresh_from_db()
    assert (curator.role, curator.departments) == ("seller", [])
    assert User.objects.get(username="admin").is_active
