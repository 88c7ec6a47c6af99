from datetime import date, time

import pytest

from support.screens import NOW
from tactful.assistant.prediction.event_defaults import EventDefaults
from tactful.assistant.prediction.event_templates import EventTemplate
from tactful.calendar_store.phrases.parser import parse_phrase
from tactful.ui.tui.screens.completion.phrase_completion import complete_phrase


@pytest.mark.parametrize(
    ("text", "title", "expected_phrase"),
    [
        pytest.param("cafe", "Café crawl", "Café crawl Fri 19 Mar 10:30", id="accent"),
        pytest.param("tom", "Tomorrow club", '"Tomorrow club" Fri 19 Mar 10:30', id="date-word"),
        pytest.param("dr", "Drinks", "Drinks Fri 19 Mar 10:30am", id="evening-title"),
        pytest.param("Gym mon", "Gym", "Gym mon 10:30", id="typed-day"),
        pytest.param("Gym mon 6pm", "Gym", "Gym mon 6pm", id="typed-time"),
        pytest.param("Gym Mar 15-17", "Gym", "Gym Mar 15-17", id="several-days"),
        pytest.param("Gym bag mon", "Gym", None, id="other-title"),
    ],
)
def test_complete_phrase_keeps_typed_values(config, text, title, expected_phrase):
    template = EventTemplate(
        title=title, defaults=EventDefaults(), start_time=time(10, 30), day=date(2027, 3, 19)
    )
    completion = complete_phrase(
        text, template, lambda phrase: parse_phrase(phrase, NOW, "dmy").draft, config.formatter
    )
    assert (completion and completion.phrase) == expected_phrase
