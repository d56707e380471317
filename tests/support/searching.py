from catalog.search.products import described, find_products


def search_products(query="", **within):
    return described(find_products(query, **within).products)
