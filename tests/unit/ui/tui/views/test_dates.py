from datetime import date

import pytest

from tactful.ui.tui.views.dates import get_month_page


@pytest.mark.parametrize(
    ("day", "expected_page"),
    [
        pytest.param(date(2027, 2, 10), (date(2027, 2, 1), 28), id="four-weeks"),
        pytest.param(date(2027, 12, 31), (date(2027, 11, 29), 35), id="five-weeks"),
        pytest.param(date(2027, 5, 1), (date(2027, 4, 26), 42), id="six-weeks"),
    ],
)
def test_get_month_page_covers_whole_weeks(state, day, expected_page):
    assert get_month_page(state, day) == expected_page
