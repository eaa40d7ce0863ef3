from benchmarks import quiet


def test_a_heavy_turn_brings_each_role_only_the_mail_that_it_needs(story):
    mails = {handle: len(received) for handle, received in quiet.play(story).items()}
    assert mails == {"ben": 2, "ada": 8, "north.control": 7, "south.control": 8, "control": 1}
