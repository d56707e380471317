def test_exports_list_an_offer_that_no_run_has_seen_and_do_not_queue_it(cli, tmp_path):
    offers = tmp_path / "offers.csv"
    offers.write_text("seller,id,title,product_type\nacme,1,Kettle,Home\n")
    cli("ingest", "offers", offers)

    assert cli("export", "anomalies", "-o", "-").stdout.splitlines() == [
        "seller,id,suspicion,flagged,suggested_product_type,ensemble",
        "acme,1,,0,,",
    ]
    assert cli("export", "queue", "--kind", "anomalies", "-o", "-").stdout.splitlines() == [
        "seller,id,suspicion,reason,product_type,suggested_product_type"
    ]
