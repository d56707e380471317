"""The exports of Magento, PrestaShop, Amazon, Bling, Tiny, VTEX and WooCommerce's API, and ONIX."""
# ruff: noqa: E501 - a file's row reads best on one line

import json
from decimal import Decimal

import pytest

from common.errors import Refused
from feeds.reading.reader import preview_feed
from tests.feeds.reading.files import as_file, cleaned, notices, rows, stored, workbook

EAN, UPC, ISBN = "4006381333931", "036000291452", "9780141439518"
PHOTO = "https://x.example/1.jpg"
BASICS = ("external_id", "title", "price", "gtin", "product_type", "available")

MAGENTO = f"""sku,store_view_code,attribute_set_code,product_type,categories,name,description,product_online,visibility,price,base_image,additional_attributes,qty,is_in_stock,url_key,configurable_variations
K-S,,Top,simple,,Kilt-S,,1,Not Visible Individually,50.000000,,"has_options=0,size=S,ean={EAN},cost=9",5,1,k,
K-M,,Top,simple,,Kilt-M,,1,Not Visible Individually,50.000000,,size=M,5,0,k,
K,,Top,configurable,"Default Category,Default Category/Men/Kilts, Long\\/Short",Kilt,Wool,1,Catalog,,{PHOTO},,0,1,k,"sku=K-S,size=S|sku=K-M,size=M"
F,de,Gear,simple,,Flasche,,,,,,,,,,
F,,Gear,simple,Default Category/Gear,Flask,,2,Catalog,9,,,4,1,f,
"""
PRESTASHOP = f"""Product ID;Active (0/1);Name *;Categories (x,y,z...);Price tax excluded;Price tax included;Wholesale price;Discount percent;Discount to (yyyy-mm-dd);Reference #;EAN13;UPC;Quantity;Unit price;Image URLs (x,y,z...);Feature(Name:Value:Position);Out of stock
7;1;Rooibos;Home,Tea;10;12;4;25;0000-00-00;R-1;;{UPC};0;48;{PHOTO};Origin:Cape:1;1
;0;Pot;Pots;20;;9;;;P-1;{EAN};;3;;;;2
"""
AMAZON_LABELS = [
    "Seller SKU",
    "Product Name",
    "Product ID",
    "Type",
    "Your Price",
    "Quantity",
    "Parentage",
    "Parent",
]
AMAZON_OLD = [
    "item_sku",
    "item_name",
    "external_product_id",
    "external_product_id_type",
    "standard_price",
    "quantity",
    "parent_child",
    "parent_sku",
]
AMAZON_NEW = [
    *("contribution_sku#1.value", "item_name[marketplace_id=A1][language_tag=en_US]#1.value"),
    *("amzn1.volt.ca.product_id_value", "amzn1.volt.ca.product_id_type"),
    "purchasable_offer[marketplace_id=A1][audience=ALL]#1.our_price#1.schedule#1.value_with_tax",
    *("fulfillment_availability#1.quantity", "parentage_level[marketplace_id=A1]#1.value"),
    "child_parent_sku_relationship[marketplace_id=A1]#1.parent_sku",
]
AMAZON_ROWS = [
    ["P", "Wok", "", "", "", "", "Parent", ""],
    ["P-1", "Wok 28 cm", UPC, "UPC", "30", "2", "Child", "P"],
    ["L", "Lid", "B000ABC123", "ASIN", "8", "0", "", ""],
]
EXAMPLE = ["ABC123", "Example", "", "", "1", "1", "", ""]
BLING = f"""ID;Código;Descrição;Preço;Situação;Estoque;Preço de custo;Fornecedor;GTIN/EAN;GTIN/EAN da embalagem;Produto Variação;Código Pai;URL Imagens Externas;Categoria do produto
2;R-P;Cor:Preto;39,90;Ativo;2,00;9,00;Sul;{EAN};;Variação;R;;
3;R-G;"Regata Lisa Cor:Cru;Tamanho:G";39,90;Ativo;0,00;9,00;Sul;;{UPC};Variação;R;;
1;R;Regata Lisa;39,90;Ativo;0,00;9,00;Sul;;;Produto;;{PHOTO};Roupas>>Regatas
4;;Boné: aba reta;1.019,90;Inativo;5,00;9,00;Sul;;;Produto;;;
"""
TINY = f"""ID;Código (SKU);Descrição;Preço;Situação;Estoque;GTIN/EAN;GTIN/EAN tributável;Tipo do produto;URL imagem 1;Categoria;Código do pai;Variações;Sob encomenda;Preço promocional
1;S;Saia;80,00;Ativo;;;;V;{PHOTO};Roupas >> Saias;;;Não;0
2;S-M;Saia;80,00;Ativo;0;{EAN};;S;;;S;Cor:Azul||Tamanho:M;Sim;70,00
"""
VTEX = f"""_IDSKU (Não alterável);_NomeSKU;_SKUAtivo (Não alterável);_EANSKU;_CodigoReferenciaSKU;_IDProduto (Não alterável);_NomeProduto (Obrigatório);_MostrarNoSite;_NomeDepartamento;_IDCategoria;_NomeCategoria
5;38;SIM;{EAN};T-38;9;Tênis Ode;SIM;Calçados;3;Tênis
6;Tênis Ode 39;SIM;;;9;Tênis Ode;NÃO;Calçados;3;Calçados
"""
WOO = {
    "type": "simple",
    "status": "publish",
    "price": "5",
    "regular_price": "8",
    "sale_price": "5",
    "date_on_sale_from": None,
    "date_on_sale_to": None,
    "stock_status": "onbackorder",
    "parent_id": 0,
    "meta_data": [{"key": "note", "value": "x"}],
}
WOOCOMMERCE = json.dumps(
    [
        WOO
        | {
            "id": 1,
            "sku": "",
            "name": "Jug &amp; Cup",
            "global_unique_id": EAN,
            "date_on_sale_to": "2020-01-31T23:59:59",
        },
        WOO
        | {
            "id": 2,
            "sku": "H",
            "name": "Hat",
            "type": "variable",
            "categories": [{"id": 1, "name": "Hats"}],
            "attributes": [{"name": "Size", "variation": True, "options": ["S", "M"]}],
        },
        WOO
        | {
            "id": 3,
            "sku": "H-S",
            "type": "variation",
            "parent_id": 2,
            "status": "draft",
            "attributes": [{"name": "Size", "option": "S"}],
        },
        WOO
        | {
            "id": 4,
            "sku": "B",
            "name": "Belt",
            "type": "variable",
            "regular_price": "",
            "sale_price": "",
        },
    ]
)
ONIX = f"""<ONIXMessage release="3.0"><Header><DefaultCurrencyCode>GBP</DefaultCurrencyCode></Header>
<Product><RecordReference>r1</RecordReference>
<ProductIdentifier><ProductIDType>01</ProductIDType><IDValue>77</IDValue></ProductIdentifier>
<ProductIdentifier><ProductIDType>15</ProductIDType><IDValue>{ISBN}</IDValue></ProductIdentifier>
<DescriptiveDetail><ProductForm>BC</ProductForm>
<Collection><TitleDetail><TitleType>01</TitleType><TitleElement><TitleText>Classics</TitleText></TitleElement></TitleDetail></Collection>
<TitleDetail><TitleType>01</TitleType><TitleElement><TitlePrefix>The</TitlePrefix><TitleWithoutPrefix>Moor</TitleWithoutPrefix></TitleElement></TitleDetail>
<Contributor><ContributorRole>A01</ContributorRole><NamesBeforeKey>Jane</NamesBeforeKey><KeyNames>Austen</KeyNames></Contributor></DescriptiveDetail>
<ProductSupply><SupplyDetail><ProductAvailability>31</ProductAvailability>
<Price><PriceType>05</PriceType><PriceAmount>4.00</PriceAmount></Price>
<Price><PriceType>02</PriceType><PriceAmount>12.00</PriceAmount><CurrencyCode>USD</CurrencyCode></Price>
<Price><PriceType>02</PriceType><PriceAmount>7.00</PriceAmount><PriceDate><PriceDateRole>15</PriceDateRole><Date>20200101</Date></PriceDate></Price>
<Price><PriceType>02</PriceType><PriceAmount>8.99</PriceAmount></Price>
</SupplyDetail></ProductSupply></Product></ONIXMessage>"""
SHORT_ONIX = f"""<ONIXmessage release="3.0"><product><a001>r1</a001><productidentifier><b221>03</b221><b244>{ISBN}</b244></productidentifier>
<descriptivedetail><titledetail><b202>01</b202><titleelement><b203>The Moor</b203></titleelement></titledetail></descriptivedetail>
<productsupply><supplydetail><j396>21</j396><price><x462>01</x462><j151>8.99</j151><j152>GBP</j152></price></supplydetail></productsupply></product></ONIXmessage>"""
WOKS = [("P-1", "Wok 28 cm", 30, f"00{UPC}", "", True), ("L", "Lid", 8, "", "", False)]
FILES = {
    "Magento export": (
        MAGENTO,
        [
            ("K-S", "Kilt-S", 50, f"0{EAN}", "Men > Kilts, Long/Short", True),
            ("K-M", "Kilt-M", 50, "", "Men > Kilts, Long/Short", False),
            ("F", "Flask", 9, "", "Gear", False),
        ],
    ),
    "PrestaShop export": (
        PRESTASHOP,
        [
            ("7", "Rooibos", 9, f"00{UPC}", "Tea", True),
            ("P-1", "Pot", 20, f"0{EAN}", "Pots", False),
        ],
    ),
    "Amazon file, old": (
        "".join(
            "\t".join(row) + "\n"
            for row in (["TemplateType=fptcustom"], AMAZON_LABELS, AMAZON_OLD, *AMAZON_ROWS)
        ),
        WOKS,
    ),
    "Amazon file, new": (
        workbook(
            [AMAZON_LABELS, AMAZON_NEW, EXAMPLE],
            [["settings=a&dataRow=5"], AMAZON_LABELS, AMAZON_NEW, EXAMPLE, *AMAZON_ROWS],
            change=lambda book: setattr(book.worksheets[0], "title", "Example"),
        ),
        WOKS,
    ),
    "Amazon file, report": (
        "item-name\tlisting-id\tseller-sku\tprice\tquantity\tproduct-id-type\titem-condition\tproduct-id\tstatus\n"
        f"Wok 28 cm\t1\tP-1\t30\t\t3\t11\t{UPC}\tActive\nLid\t2\tL\t8\t4\t1\t2\tB000ABC123\tInactive\n",
        WOKS,
    ),
    "Bling export": (
        BLING,
        [
            ("R-P", "Regata Lisa - Preto", Decimal("39.9"), f"0{EAN}", "Roupas > Regatas", True),
            ("R-G", "Regata Lisa - Cru / G", Decimal("39.9"), "", "Roupas > Regatas", False),
            ("4", "Boné: aba reta", Decimal("1019.9"), "", "", False),
        ],
    ),
    "Tiny export": (TINY, [("S-M", "Saia - Azul / M", 70, f"0{EAN}", "Roupas > Saias", True)]),
    "VTEX export": (
        VTEX,
        [
            ("T-38", "Tênis Ode - 38", None, f"0{EAN}", "Calçados > Tênis", True),
            ("6", "Tênis Ode 39", None, "", "Calçados", False),
        ],
    ),
    "WooCommerce JSON": (
        WOOCOMMERCE,
        [
            ("1", "Jug & Cup", 8, f"0{EAN}", "", True),
            ("H-S", "Hat - S", 5, "", "Hats", False),
            ("B", "Belt", 5, "", "", True),
        ],
    ),
    "ONIX": (ONIX, [("r1", "The Moor", Decimal("8.99"), f"0{ISBN}", "", False)]),
    "ONIX, short": (SHORT_ONIX, [("r1", "The Moor", Decimal("8.99"), f"0{ISBN}", "", True)]),
}


@pytest.mark.parametrize("name", FILES)
def test_export_is_read_by_its_own_rules_whether_or_not_its_mapping_is_saved(name):
    file, expected = FILES[name]
    preview = preview_feed(as_file(file))

    assert preview.format == name.partition(",")[0]
    assert stored(file, *BASICS) == expected
    assert rows(file, mapping={c.heading: c.field for c in preview.columns}) == rows(file)
    assert [notice.code for notice in notices(file)] == ["sheets_unread"] * ("new" in name)


@pytest.mark.parametrize(
    ("file", "group", "attributes"),
    [
        (MAGENTO, "K", {"size": "S"}),
        (PRESTASHOP, "", {"origin": "Cape"}),
        (BLING, "R", {"cor": "Preto"}),
        (TINY, "S", {"cor": "Azul", "tamanho": "M"}),
    ],
)
def test_variant_has_its_parents_photo_and_none_of_the_shops_business(file, group, attributes):
    offer = cleaned(file)[0]

    assert (offer.image_link, offer.item_group_id, offer.attributes) == (PHOTO, group, attributes)


def test_a_price_without_tax_is_said_to_be_one():
    assert [doubt.code for row in rows(PRESTASHOP) for doubt in row.doubts] == ["price_without_tax"]
    assert notices("ID;Name *;Price tax excluded\n1;Pot;5\n")[0].code == "price_without_tax"


def test_a_parent_without_its_variants_is_not_dropped_in_silence():
    alone = "\n".join(TINY.splitlines()[:2]) + "\n"

    assert rows(alone) == []
    assert "'S'" in notices(alone)[0]


def test_onix_gives_a_books_details_and_the_price_for_the_marketplaces_country(settings):
    assert cleaned(ONIX)[0].attributes == {"author": "Jane Austen", "binding": "paperback"}
    settings.COUNTRY = "US"
    assert stored(ONIX, "price", "currency") == [(12, "USD")]


@pytest.mark.parametrize(
    ("file", "field", "value"),
    [
        (
            'sku,name,product_online,categories\nA,Bell,1,"Root/Gear,Root/Gear/Bags,Root/Sale"\n',
            "product_type",
            "Gear > Bags",
        ),
        ("sku,name,product_online\nA,Bell,2.0\n", "available", False),
        ('ID,Name *,"Categories (x,y,z...)"\n1,Bell,"2,4"\n', "product_type", ""),
        ("Product Name,SKU reference code,Active SKU\nBell,B,No\n", "available", False),
        (
            "Product Name,SKU reference code,Department,Category\nBell,B,Bikes,Bells\n",
            "product_type",
            "Bikes > Bells",
        ),
    ],
)
def test_a_platforms_codes_and_flags(file, field, value):
    assert stored(file, field) == [value]


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        (
            "<ONIXMessage><Product><Title><TitleText>Moor</TitleText></Title></Product></ONIXMessage>",
            "ONIX 2",
        ),
        ("<!DOCTYPE html><html><input></html>", "web page"),
    ],
)
def test_what_only_looks_like_a_feed_is_named(file, cause):
    with pytest.raises(Refused, match=cause):
        rows(file)
