"""A seller who reads no English."""

import ast
import csv
import html
import io
import re

import pytest
from django.utils import timezone

from common.messages import Message
from feeds.importing import report as report_module
from feeds.uploads.reports import report_of
from jobs.models import Job
from jobs.runner import run_next
from tests.support.messages import ROOT
from tests.support.selling import Portal

FILE = """Tabela de maio
Código;Nome;Vlr. Venda;Cód. Barras;Qtde;Foto;Frete;Condição;Tensão
A;Faca;12,90;7894612035810;muitos;faca.jpg;combinar;quase;127
B;Garfo;-1;;;;;;
C;;5,00;;;;;;
A;Faca;12,90;;;;;;
D;Colher;3,00;7.89461E+12;1;;;;
E;Prato;8,00;;;;;;;sobra
"""
ENGLISH = re.compile(r"\b(the|is|has|of|not|row|and|gtin|in_stock|availability|image_link)\b", re.I)


@pytest.fixture
def portal(db):
    return Portal("loja", headers={"Accept-Language": "pt-BR"})


def words(page):
    main = page.text[page.text.index("<main") : page.text.index("</main>")]
    return html.unescape(re.sub(r"<[^>]*>", " ", main))


@pytest.mark.parametrize("listed", [10_000, 2], ids=["short", "long"])
def test_every_problem_of_an_upload_is_in_portuguese_and_names_the_sellers_column(
    portal, monkeypatch, listed
):
    monkeypatch.setattr(report_module, "LISTED_ROWS", listed)
    page = portal.drop(FILE)
    saved = b"".join(portal.get(f"{portal.page}/report.csv").streaming_content)
    header, *lines = csv.reader(io.StringIO(saved.decode("utf-8-sig")), delimiter=";")

    assert saved.startswith(b"\xef\xbb\xbf")
    assert (header[:2], len(lines)) == (["Linha", "Id"], 11)
    assert not ENGLISH.findall(words(page) + str(lines))
    reasons = [line[3] for line in lines]
    assert (
        "Cód. Barras: o valor '7894612035810' tem o dígito verificador errado. Fica de fora."
        in reasons
    )
    assert any(reason.startswith("Qtde: o valor 'muitos'") for reason in reasons)
    assert report_of(portal.last_upload())["rejected"][0]["reason"] == "The price '-1' is negative."


@pytest.mark.parametrize(
    ("content", "mode"),
    [
        (b"%PDF-1.4", "merge"),
        (b"", "merge"),
        ('Código;Nome\nA;"Faca\n', "merge"),
        ("Código;Preço\nA;1\n", "merge"),
        ("Código;Nome\nZ;Faca\n", "replace"),
        ("Código;Nome\nA;Faca\nB;Garfo\n", "merge"),
    ],
)
def test_refusals_and_holds_are_in_portuguese(portal, content, mode):
    portal.stock("A", "B", price="5", title="Faca")
    page = portal.drop(content, mode)
    pages = [page, portal.confirm()] if portal.last_upload().status == "checked" else [page]

    assert portal.last_upload().status in ("refused", "held")
    assert not ENGLISH.findall(" ".join(map(words, pages)))


def test_no_message_of_an_import_is_left_unmarked():
    """`test_languages` holds every marked text to having its Portuguese."""
    sinks = {
        "Refused",
        "UnreadableError",
        "RequestFailed",
        "BrokenPhoto",
        "warn",
        "reject",
        "doubting",
        "append",
        "about_cell",
    }
    folders = (
        "feeds/reading",
        "feeds/importing",
        "feeds/values",
        "feeds/uploads",
        "feeds/scheduled",
        "access/outbound",
        "catalog/photos",
    )
    bare = []
    for path in (path for folder in folders for path in (ROOT / folder).rglob("*.py")):
        for call in ast.walk(ast.parse(path.read_text())):
            if isinstance(call, ast.Call) and ast.unparse(call.func).rpartition(".")[2] in sinks:
                texts = [
                    ast.unparse(a) for a in call.args if isinstance(a, ast.Constant | ast.JoinedStr)
                ]
                bare += [text for text in texts if text.count(" ") > 1]

    assert bare == []


def test_template_opens_in_a_brazilian_spreadsheet_and_is_read_back(portal):
    template = portal.get("/portal/template.csv").content

    assert template.decode().startswith("\ufeffSKU;Título;Preço;Moeda;Estoque;")
    page = portal.drop(template)
    assert "attribute" not in [column.field for column in page.context["sheet"].preview.columns]
    assert page.context["problem_count"] == 0
    portal.confirm()
    assert [(str(o.price), o.currency) for o in portal.offers()] == [("29.9000", "BRL")]


def test_photo_errors_attribute_names_and_the_sign_in_form(portal, server, client):
    portal.stock("A", title="Faca", color="azul", image_link=f"{server.url}/gone.jpg")
    run_next(kind="photos")

    page = words(portal.get("/portal/offers/offer", {"id": "A"}))

    assert "O servidor respondeu 404." in page
    assert re.search(r"Cor\s+azul", page)
    assert "Usuário" in client.get("/sign-in", headers={"Accept-Language": "pt-BR"}).text


def test_a_workers_note_is_kept_with_its_values_and_worded_when_shown(client, admin):
    note = Message("Offers set aside: %(number)s.", number=1200)
    Job.objects.create(kind="match", status="done", finished_at=timezone.now(), note=note)
    Job.objects.create(kind="recall", status="running", stage="Relating tags")
    client.force_login(admin)

    page = client.get("/jobs", headers={"Accept-Language": "pt-BR"}).text

    assert Job.objects.get(kind="match").note == "Offers set aside: 1,200."
    assert "Ofertas postas de lado: 1.200." in page
    assert "Relacionando as tags" in page
