import pytest

from feeds.reading.reader import preview_feed
from tests.feeds.reading.files import as_file, column, filled, rows, stored

OLD_SHOPIFY = (
    "Handle,Title,Body (HTML),Vendor,Type,Tags,Status,Option1 Name,Option1 Value,Variant SKU,"
    "Variant Inventory Tracker,Variant Inventory Qty,Variant Inventory Policy,Variant Price,"
    "Variant Compare At Price,Image Src,Variant Image,SEO Title\n"
)
NEW_SHOPIFY = (
    "URL handle,Title,Description,Vendor,Type,Tags,Status,Option1 name,Option1 value,SKU,"
    "Inventory tracker,Inventory quantity,Continue selling when out of stock,Price,"
    "Compare-at price,Product image URL,Variant image URL,SEO title\n"
)
SHOPIFY_ROWS = (
    'cap,Cap,Wool,Ode,Hats,"a,b",active,Size,S,\'01,shopify,2,deny,9,12,1.jpg,,Buy\n'
    "mug,Mug,,Ode,,,draft,Title,Default Title,,shopify,5,deny,4,,,,\n"
    "cap,,,,,,,,M,C-M,shopify,0,continue,8,,,m.jpg,\n"
    "cap,,,,,,,,,,,,,,,2.jpg,,\n"
    "pen,Pen,,,,,active,Ink,Red,,,0,deny,1,,,,\n"
    "pen,,,,,,,,Blue,,shopify,0,deny,1,,,,\n"
)
WOO = (
    "ID,Type,SKU,Name,Published,Description,In stock?,Sale price,Regular price,Categories,Images,"
    "Parent,Attribute 1 name,Attribute 1 value(s),Attribute 2 name,Attribute 2 value(s),Position\n"
)
PORTUGUESE_WOO = (
    "ID,Tipo,SKU,Nome,Publicado,Descrição,Em estoque?,Preço promocional,Preço,Categorias,Imagens,"
    "Ascendente,Nome do atributo 1,Valores do atributo 1,Nome do atributo 2,"
    "Valores do atributo 2,Posição\n"
)
WOO_ROWS = (
    '8,"variation, virtual",,,1,,backorder,"5,5","6,5",,,id:7,Size,S,,,1\n'
    '7,variable,POT,Pot,1,Clay\\nFired,1,,,"Pots\\, Pans > Pots, Gifts","a.jpg, b.jpg",,'
    'Size,"S, M",Brand,Ode,0\n'
    "9,variation,POT-M,Pot - M,1,,1,,7,,,POT,Size,M,,,2\n"
    "10,grouped,SET,Set,1,,1,,,,,,,,,,0\n"
    "11,external,EX,Hose,'-1,,1,,3,,,,,,,,0\n"
    "12,variation,LOST,Lid,1,,1,,3,,,GONE,,,,,0\n"
)


@pytest.mark.parametrize("header", [OLD_SHOPIFY, NEW_SHOPIFY])
def test_shopify_variants_take_after_their_product_wherever_they_lie(header):
    file = header + SHOPIFY_ROWS

    assert [row.number for row in rows(file)] == [2, 3, 4, 6, 7]
    assert column(file, "id") == ["01", "mug", "C-M", "pen/Red", "pen/Blue"]
    assert stored(file, "available") == [True, False, True, True, False]
    assert filled(file)[2] == {
        **{"id": "C-M", "title": "Cap - M", "description": "Wool", "brand": "Ode", "price": "8"},
        **{"product_type": "Hats", "tags": "a|b", "size": "M", "item_group_id": "cap"},
        **{"image_link": "m.jpg", "additional_image_link": "1.jpg,2.jpg"},
        **{"availability": "0", "backorders": "yes", "active": "active"},
    }


@pytest.mark.parametrize("header", [WOO, PORTUGUESE_WOO])
def test_woocommerce_variations_take_after_a_parent_that_is_no_offer(header):
    file = header + WOO_ROWS

    assert column(file, "id") == ["8", "POT-M", "EX", "LOST"]
    assert column(file, "product_type") == ["Pots, Pans > Pots"] * 2 + ["", ""]
    assert stored(file, "available") == [True, True, False, True]
    assert "'GONE' is not in the file" in rows(file)[3].doubts[0]
    assert filled(file)[0] == {
        **{"id": "8", "title": "Pot - S", "description": "Clay\nFired", "price": "5,5"},
        **{"product_type": "Pots, Pans > Pots", "brand": "Ode", "size": "S"},
        **{"image_link": "a.jpg", "additional_image_link": "b.jpg", "item_group_id": "POT"},
        **{"availability": "backorder", "active": "1"},
    }


@pytest.mark.parametrize("file", [OLD_SHOPIFY + SHOPIFY_ROWS, WOO + WOO_ROWS])
def test_saving_the_previewed_mapping_changes_nothing(file):
    mapping = {column.heading: column.field for column in preview_feed(as_file(file)).columns}

    assert rows(file, mapping=mapping) == rows(file)


@pytest.mark.parametrize(
    "file",
    [
        "Handle,Variant SKU,Variant Price\ncap,'A,5\nB,,6\n",
        "ID,SKU,Regular price\n1,A,5\nB,,6\n",
        "Variant SKU,Variant Price\nA,5\nB,6\n",
    ],
)
def test_export_of_prices_alone_names_no_other_column(file):
    assert [row.values for row in rows(file, required=("id",))] == [
        {"id": "A", "price": "5"},
        {"id": "B", "price": "6"},
    ]
