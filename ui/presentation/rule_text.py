"""Describes the effect of a rule that is about to be saved or is suggested."""

from collections.abc import Iterable, Sequence

from tactful.assistant.delivery.forecasts.advisor import (
    PAST_DAY_COUNT,
    UPCOMING_DAY_COUNT,
    RulePreview,
    RuleSuggestion,
)
from tactful.assistant.delivery.forecasts.forecaster import ReminderForecast
from tactful.assistant.profile.models import ProfileRule
from tactful.calendar_store.datetimes import DateFormatter
from tactful.calendar_store.text import UNTITLED, format_count, sanitize_text

_MAX_LISTED_TITLES = 3


def format_preview(preview: RulePreview, formatter: DateFormatter) -> list[str]:
    """Return a line for the past, a line for the future, and a warning if both are empty."""
    changed_titles = [delivery.title for delivery in reversed(preview.changed_deliveries)]
    past_text = "no match."
    if preview.past_match_count:
        match_text = format_count(preview.past_match_count, "match", "matches")
        past_text = f"{match_text}, of which it would have changed {len(changed_titles) or 'none'}"
        past_text += f": {_join_titles(changed_titles)}." if changed_titles else "."
    lines = [
        f"Last {PAST_DAY_COUNT} days: {past_text}",
        format_matches(preview.matches, formatter),
    ]
    if not preview.past_match_count and not preview.matches:
        lines.append(
            "Warning: this rule decides nothing in either period. Check its conditions, "
            "your quiet hours and your “always” rules."
        )
    elif not changed_titles and all(
        forecast.decision.modality is preview.draft.modality for forecast in preview.matches
    ):
        lines.append("Warning: this rule changes nothing in either period.")
    return lines


def format_override_warning(overriding_rule: ProfileRule) -> str:
    return f"Warning: this rule of yours still decides first. {overriding_rule.sentence}"


def format_reason(reason: RuleSuggestion) -> str:
    """Return the rule's sentence, and the number of upcoming reminders that it would decide."""
    return f"{reason.draft.sentence} ({len(reason.matches)} in {UPCOMING_DAY_COUNT} days)"


def format_matches(matches: Sequence[ReminderForecast], formatter: DateFormatter) -> str:
    """Summarize the upcoming reminders that a rule would decide."""
    prefix = f"Next {UPCOMING_DAY_COUNT} days:"
    if not matches:
        return f"{prefix} no match."
    titles = _join_titles(forecast.reminder.occurrence.title for forecast in matches)
    first_due_text = formatter.format_datetime(matches[0].reminder.due)
    count_text = format_count(len(matches), "match", "matches")
    return f"{prefix} {count_text} from {first_due_text}: {titles}."


def _join_titles(titles: Iterable[str]) -> str:
    distinct_titles = list(dict.fromkeys(sanitize_text(title) or UNTITLED for title in titles))
    text = ", ".join(distinct_titles[:_MAX_LISTED_TITLES])
    omitted_count = len(distinct_titles) - _MAX_LISTED_TITLES
    return f"{text} and {format_count(omitted_count, 'other title')}" if omitted_count > 0 else text
