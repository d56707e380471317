from anomalies.pipeline.answers import held_out_metrics
from reviews.selectors import open_items
from reviews.services import record_decision
from tests.support.flagging import sound_catalog, stray


def test_curve_needs_answers_and_ranks_the_faults_that_curators_found(curator):
    sound_catalog()
    assert held_out_metrics() == {}

    for number in range(6):
        stray(f"Kettle at price {number}", reason="price", evidence={"price_off": number / 5})
        verdict = "wrong_price" if number >= 3 else "belongs"
        record_decision(item_id=open_items("anomalies").get().pk, curator=curator, verdict=verdict)

    assert held_out_metrics()["average_precision"] > 0.9
