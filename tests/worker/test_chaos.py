from benchmarks.chaos import weather


def test_an_ingest_under_every_kind_of_blow_equals_a_quiet_one(tmp_path, s3_server, s3_bucket):
    verdict = weather(tmp_path, s3_server, count=400, rounds=1, seed=1)

    assert verdict.differences == []
    assert len(verdict.blows) == 5
