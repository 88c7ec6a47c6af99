"""The profile dialog: each stated and learned rule as a sentence, with commands to correct it."""

from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import override

from textual.app import ComposeResult

from tactful.assistant.profile.conditions import Conditions
from tactful.assistant.profile.models import (
    ExportFormat,
    ProfileRule,
    RuleDraft,
    RuleOrigin,
    WeeklyStatistics,
)
from tactful.assistant.profile.rules import parse_rule
from tactful.assistant.profile.sentences import format_conditions
from tactful.calendar_store.errors import TactError
from tactful.calendar_store.text import quote_text
from tactful.profiling.interruptions.experience import Experience, Modality, list_members
from tactful.ui.tui.core.commands import CommandHandlers, ScreenId
from tactful.ui.tui.core.display_config import DisplayConfig
from tactful.ui.tui.core.state import CalendarState
from tactful.ui.tui.core.theme import StyleSet
from tactful.ui.tui.screens.assistant.evidence import EvidenceDialog
from tactful.ui.tui.screens.base import Loader
from tactful.ui.tui.screens.dialogs.list_dialog import LOADING_TEXT, ListDialog
from tactful.ui.tui.screens.dialogs.path_prompt import PathPromptDialog
from tactful.ui.tui.screens.dialogs.picker import PickerDialog
from tactful.ui.tui.screens.dialogs.prompt import PromptDialog
from tactful.ui.tui.widgets.canvas import TextSpan
from tactful.ui.tui.widgets.row_list import RowContent
from tactful.ui.tui.widgets.text_block import TextBlock
from tactful.ui.tui.widgets.weekly_plot import WeeklyPlot

_MAX_ALTERNATIVE_COUNT = 40
_EMPTY_TEXT = "Nothing yet. An event within 15 minutes interrupts, and the rest notifies."
_RULE_SYNTAX_HINT = (
    "[always] notify or interrupt, then conditions. For example:\n"
    "notify attendees>10 organiser!=me    notify day=weekend\n"
    'always interrupt topic~"pick up"'
)
_FORMATS_BY_SUFFIX = frozendict(
    {".json": ExportFormat.JSON, ".csv": ExportFormat.CSV, ".md": ExportFormat.MARKDOWN}
)


@dataclass(frozen=True, slots=True, kw_only=True)
class ProfileSummary:
    """The data that `ProfileDialog` shows."""

    rules: Sequence[ProfileRule]
    weekly_statistics: Sequence[WeeklyStatistics]
    is_learning_paused: bool


class ProfileDialog(ListDialog[ProfileRule, None]):
    """Calls `load_profile` after each change, so the callbacks must run in submission order.

    `save_rule` takes the new rule and the rule to replace, if any. `load_preview` reports the
    text that describes a new rule's effect.
    """

    SCREEN_ID = ScreenId.PROFILE
    ACTION_STATE_NAME = "ProfileScreen"
    DEFAULT_CSS = """
    ProfileDialog #box { width: 110; height: 30; }
    ProfileDialog TextBlock { height: 3; margin: 0 1; }
    ProfileDialog .status { height: 1; }
    ProfileDialog #box > KeyHintBar { height: 2; }
    """

    def __init__(
        self,
        config: DisplayConfig,
        state: CalendarState,
        *,
        load_profile: Loader[ProfileSummary],
        load_evidence: Callable[[ProfileRule, Callable[[list[Experience]], object]], object],
        load_preview: Callable[[RuleDraft, Callable[[str], object]], object],
        save_rule: Callable[[RuleDraft, ProfileRule | None], object],
        delete_rule: Callable[[ProfileRule], object],
        set_learning_paused: Callable[[bool], object],
        export_profile: Callable[[Path, ExportFormat], object],
    ) -> None:
        super().__init__(config, "Profile", click_command_name="evidence", empty_text=LOADING_TEXT)
        self._state = state
        self._load_profile = load_profile
        self._load_evidence = load_evidence
        self._load_preview = load_preview
        self._save_rule = save_rule
        self._delete_rule = delete_rule
        self._set_learning_paused = set_learning_paused
        self._export_profile = export_profile
        self._is_learning_paused = False
        muted_style = config.theme.panel_styles.muted
        self._status_block = TextBlock(config, style=muted_style, classes="status")
        self._details_block = TextBlock(config, style=muted_style)
        self._weekly_plot = WeeklyPlot(config)

    @override
    def compose_body(self) -> ComposeResult:
        yield self._status_block
        yield self.row_list
        yield self._details_block
        yield self._weekly_plot

    @override
    def on_mount(self) -> None:
        self._request_summary()

    def _request_summary(self) -> None:
        self._load_profile(self._show_summary)

    def _show_summary(self, summary: ProfileSummary) -> None:
        self._is_learning_paused = summary.is_learning_paused
        if not self._state.settings.learning:
            learning_status = "off"
        else:
            learning_status = "paused" if summary.is_learning_paused else "on"
        self._status_block.set_text(
            f"The first line that applies decides. Learning is {learning_status}."
        )
        self.row_list.empty_text = _EMPTY_TEXT
        self.row_list.set_items(summary.rules)
        self._weekly_plot.set_weeks(summary.weekly_statistics)

    @override
    def show_item_details(self, item: ProfileRule | None) -> None:
        text = item.sentence if item else ""
        if item and item.origin is RuleOrigin.LEARNED:
            fact = item.fact
            text += (
                f"\nCertainty {fact.certainty:.2f}, support {fact.support:.2f}, "
                f"confidence {fact.confidence:.2f}."
            )
        self._details_block.set_text(text)

    @override
    def format_row(self, item: ProfileRule, styles: StyleSet) -> RowContent:
        origin_text = "your rule" if item.origin is RuleOrigin.STATED else "learned"
        return RowContent(
            left=[TextSpan(item.sentence, styles.text)], right=[TextSpan(origin_text, styles.muted)]
        )

    @override
    def get_command_handlers(self) -> CommandHandlers:
        return {
            **super().get_command_handlers(),
            "evidence": self._show_evidence,
            "pin": self._pin_rule,
            "toggle_always": self._toggle_always,
            "reverse": self._reverse_rule,
            "widen": self._widen_rule,
            "narrow": self._narrow_rule,
            "delete_fact": self._delete_current_rule,
            "write_rule": self._prompt_for_rule,
            "pause_learning": self._toggle_learning,
            "export_profile": self._prompt_for_export_path,
        }

    def _show_evidence(self) -> None:
        rule = self.require_current_item()

        def open_evidence_dialog(experiences: list[Experience]) -> Awaitable[None]:
            return self.app.push_screen(EvidenceDialog(self.config, rule, experiences))

        self._load_evidence(rule, open_evidence_dialog)

    def _replace_rule(self, rule: ProfileRule, modality: Modality, conditions: Conditions) -> None:
        draft = RuleDraft(conditions=conditions, modality=modality, is_always=rule.is_always)
        self._store_rule(rule, draft)

    def _store_rule(self, replaced_rule: ProfileRule | None, draft: RuleDraft) -> None:
        # A new rule is listed first among those of its rank.
        always_count = sum(rule.is_always for rule in self.row_list.items)
        self.row_list.set_cursor(0 if draft.is_always else always_count)
        self._save_rule(draft, replaced_rule)
        self._request_summary()

    def _confirm_rule(self, replaced_rule: ProfileRule | None, draft: RuleDraft) -> None:
        def open_confirmation(preview_text: str) -> Awaitable[None]:
            text = f"{draft.sentence}\n\n{preview_text}"
            picker = PickerDialog(
                self.config, "Save this rule?", text, {"Save": draft, "Cancel": None}
            )
            return self.open_dialog(picker, partial(self._store_rule, replaced_rule))

        self._load_preview(draft, open_confirmation)

    def _pin_rule(self) -> None:
        rule = self.require_current_item()
        self._replace_rule(rule, rule.fact.modality, rule.fact.when)

    def _toggle_always(self) -> None:
        rule = self.require_current_item()
        draft = RuleDraft(
            conditions=rule.fact.when, modality=rule.fact.modality, is_always=not rule.is_always
        )
        self._store_rule(rule, draft)

    def _reverse_rule(self) -> None:
        rule = self.require_current_item()
        self._replace_rule(rule, rule.fact.modality.other, rule.fact.when)

    def _widen_rule(self) -> Awaitable[None] | None:
        rule = self.require_current_item()
        return self._offer_alternatives("Widen", rule, _list_wider_conditions(rule.fact.when))

    def _narrow_rule(self) -> None:
        rule = self.require_current_item()

        def offer_narrower_rules(experiences: list[Experience]) -> Awaitable[None] | None:
            alternatives = _list_narrower_conditions(rule.fact.when, experiences)
            return self._offer_alternatives("Narrow", rule, alternatives)

        self._load_evidence(rule, offer_narrower_rules)

    def _offer_alternatives(
        self, verb: str, rule: ProfileRule, alternatives: Sequence[Conditions]
    ) -> Awaitable[None] | None:
        if not alternatives:
            message = f"There is no condition to {verb.lower()} this rule by. Write a new rule."
            self.app.notify(message, markup=False)
            return None
        choices = {
            format_conditions(conditions, rule.fact.when): RuleDraft(
                conditions=conditions, modality=rule.fact.modality, is_always=rule.is_always
            )
            for conditions in alternatives[:_MAX_ALTERNATIVE_COUNT]
        }
        picker = PickerDialog[RuleDraft](self.config, verb, rule.sentence, choices)
        return self.open_dialog(picker, partial(self._confirm_rule, rule))

    def _delete_current_rule(self) -> None:
        self._delete_rule(self.require_current_item())
        self._request_summary()

    def _prompt_for_rule(self) -> Awaitable[None]:
        prompt = PromptDialog(self.config, "New rule", _RULE_SYNTAX_HINT, parser=parse_rule)
        return self.open_dialog(prompt, partial(self._confirm_rule, None))

    def _toggle_learning(self) -> None:
        self._set_learning_paused(not self._is_learning_paused)
        self._request_summary()

    def _prompt_for_export_path(self) -> Awaitable[None]:
        prompt = PathPromptDialog(
            self.config,
            "Export the profile",
            "A new .json, .csv or .md file. Only JSON can be imported again.",
            validator=_validate_export_path,
            text=f"~/profile-{self._state.now:%F}.json",
        )
        return self.open_dialog(
            prompt, lambda path: self._export_profile(path, _FORMATS_BY_SUFFIX[path.suffix])
        )


def _validate_export_path(path: Path) -> None:
    if path.suffix not in _FORMATS_BY_SUFFIX:
        raise TactError(f"Unsupported file type {quote_text(path.name)}. Use .json, .csv or .md.")
    if path.exists():
        raise TactError(f"File {quote_text(str(path))} already exists. Enter another name.")


def _list_wider_conditions(conditions: Conditions) -> list[Conditions]:
    """Return `conditions` with each one removed in turn."""
    return [
        {name: value for name, value in conditions.items() if name != removed_name}
        for removed_name in conditions
    ]


def _list_narrower_conditions(
    conditions: Conditions, experiences: Sequence[Experience]
) -> list[Conditions]:
    """Return `conditions` extended by each feature value in `experiences`, most frequent first.

    Values that every experience has come last, because they would exclude none of them.
    """
    feature_counts = Counter(
        (name, member)
        for experience in experiences
        for name, value in experience.case.items()
        if name not in conditions
        for member in list_members(value)
    )
    features = [feature for feature, _count in feature_counts.most_common()]
    features.sort(key=lambda feature: feature_counts[feature] == len(experiences))
    return [{**conditions, name: value} for name, value in features]
