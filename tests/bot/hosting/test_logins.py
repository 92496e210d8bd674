"""Logins are limited, however often the process is started."""

from bot.hosting.logins import SECONDS_PER_DAY, TOKEN_REJECTION_SECONDS, LoginThrottle


class FakeHost:
    def __init__(self, directory):
        self.database, self.time = directory / "batchall.db", 1_800_000_000.0

    def load_login_state(self):
        return LoginThrottle(self.database, lambda: self.time)


def test_a_crash_loop_stays_well_under_a_thousand_logins_a_day(tmp_path):
    host, attempt_count = FakeHost(tmp_path), 0
    end = host.time + SECONDS_PER_DAY
    while host.time < end:
        logins = host.load_login_state()
        host.time += logins.get_delay_seconds()
        logins.record_attempt()
        logins.record_success()
        host.time, attempt_count = host.time + 1, attempt_count + 1
    assert 300 < attempt_count <= 588
    host.time += SECONDS_PER_DAY
    assert host.load_login_state().get_delay_seconds() == 0


def test_each_failure_doubles_the_wait_up_to_five_minutes_and_a_success_ends_it(tmp_path):
    host, waits = FakeHost(tmp_path), []
    for _ in range(8):
        host.load_login_state().record_attempt()
        host.load_login_state().record_failure()
        waits.append(host.load_login_state().get_delay_seconds())
    assert waits == [5, 10, 20, 40, 80, 160, 300, 300]
    host.time -= SECONDS_PER_DAY
    assert host.load_login_state().get_delay_seconds() == 300
    host.load_login_state().record_success()
    assert host.load_login_state().get_delay_seconds() == 0


def test_only_the_refused_token_is_held_back_and_it_is_not_written_down(tmp_path):
    host = FakeHost(tmp_path)
    (tmp_path / "batchall.db.logins").write_text('{"logins": [18')  # truncated JSON
    host.load_login_state().record_token_rejection("MTIz.old")
    assert host.load_login_state().is_token_rejected("MTIz.old")
    assert not host.load_login_state().is_token_rejected("MTIz.new")
    assert "MTIz" not in (tmp_path / "batchall.db.logins").read_text()
    host.time += TOKEN_REJECTION_SECONDS
    assert not host.load_login_state().is_token_rejected("MTIz.old")
