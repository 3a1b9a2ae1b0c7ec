import pytest

from tests.support.machine import NOBODY_LISTENS
from tests.support.sweeps import job, plan_for
from thrice.cluster.sweep.collect import collecting, spool_folder
from thrice.jobs.spec import Chunk, Result
from thrice.results.errors import ThriceError
from thrice.results.store.sweeps import blob_key, open_store
from thrice.results.store.verify import verify


def test_results_outlast_an_outage_that_outlasts_the_driver(s3, store, monkeypatch):
    record = job(store, methods=("malloc",))
    plan, sha256 = plan_for([record]), record.runs[0].outputs[0].sha256
    bucket = open_store(s3.new_store())
    failing = open_store(bucket.location)
    with collecting(failing, plan.id, print) as collector:
        collector.begin(plan)
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://{NOBODY_LISTENS}")
        failing.backend = open_store(bucket.location).backend
        inbox = collector.inbox()
        inbox.add(Chunk(sha256=sha256, data=store.read(blob_key(sha256))))
        inbox.finish()
        collector.add(Result(sweep_id=plan.id, record=record))
        with pytest.raises(ThriceError, match=r"still down\.\nThe results are kept in"):
            collector.seal((plan.id,), patience_s=0.01)
    assert bucket.load(plan.id).pending == ["one"]

    with collecting(bucket, plan.id, print) as collector:
        collector.begin(plan)
        collector.seal((plan.id,), patience_s=60)
    assert (bucket.load(plan.id).records, verify(bucket, plan.id).problems) == ((record,), ())
    assert not spool_folder(bucket, plan.id).exists()
