from feeds.importing.withdrawals import withdraw_offers
from jobs import outbox
from jobs.models import Job
from matcher.triggers import has_work


def test_a_change_of_stock_starts_no_engine(trained, sample, product):
    trained.upload({**sample[product[0]][0], "availability": "in_stock"})
    outbox.drain()
    Job.objects.all().delete()

    trained.upload({**sample[product[0]][0], "availability": "out_of_stock"})
    outbox.drain()

    assert not trained.offer(product[0]).available
    assert not Job.objects.exists()
    assert not has_work()


def test_nobody_is_asked_about_an_offer_while_it_is_withdrawn(trained, sample):
    trained.set(audit_share=0)
    trained.run()
    name = trained.queue()[0][0]

    def is_asked():
        outbox.drain()
        trained.run()
        return any(name in pair for pair in trained.queue())

    withdraw_offers(seller_id=trained.offer(name).seller_id, ids=[name])
    assert not is_asked()
    trained.upload(sample[name][0])
    assert is_asked()
