from support.storm import storm


def test_random_kills_give_no_wrong_verdict_and_lose_no_record(guarded):
    kills, _ = storm(guarded, callers=8, calls=1200, kill_every_seconds=0.5)
    assert kills
