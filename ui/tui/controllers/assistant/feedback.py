"""Recording feedback on deliveries, and revoking or widening the rule that it creates."""

import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from tactful.assistant.models import FeedbackAction, RuleScope
from tactful.calendar_store.errors import TactError
from tactful.calendar_store.models import ItemRef
from tactful.calendar_store.text import sanitize_text
from tactful.ui.tui.controllers.assistant.toast_links import (
    LINK_SEPARATOR,
    format_command_link,
    get_toast_key_label,
)
from tactful.ui.tui.controllers.host import ControllerHost, reload_screens
from tactful.ui.tui.controllers.resources import AssistantWorker
from tactful.ui.tui.core.commands import CommandHandlers, ScreenId
lazy from tactful.assistant.delivery.forecasts.advisor import RuleSuggestion, open_advisor
lazy from tactful.assistant.profile.models import ProfileRule, RuleDraft
lazy from tactful.assistant.services import AssistantServices
lazy from tactful.assistant.storage.rebuilder import ModelUnavailableError
lazy from tactful.ui.presentation.rule_text import format_override_warning, format_reason
lazy from tactful.ui.tui.screens.assistant.rule_scope import RuleScopeDialog

_RULE_TOAST_SECONDS = 15
_SCOPES_BY_LABEL = frozendict(
    {
        "This event, at this lead time": RuleScope.EVENT,
        "This series, at any lead time": RuleScope.SERIES,
        "This kind of event": RuleScope.KIND,
        "This calendar": RuleScope.CALENDAR,
        "While I do what I was doing": RuleScope.TASK,
        "Everything, for the next hour": RuleScope.HOUR,
    }
)

# A dataclass evaluates its field annotations, which would resolve the lazy import.
type _Reasons = Sequence[RuleSuggestion]


@dataclass(frozen=True, slots=True, kw_only=True)
class _RuleChoices:
    """The wider rules that can replace the rule of a delivery's feedback."""

    reasons: _Reasons
    scopes: Sequence[RuleScope]
    warning: str  # empty unless an "always" rule overrides the feedback


@dataclass(slots=True, kw_only=True)
class _RuleFeedback:
    """Feedback that creates a rule. `sentence` is empty until the rule has been stored."""

    delivery_id: int
    action: FeedbackAction
    monotonic_time: float
    sentence: str = ""
    choices: _RuleChoices | None = None  # None until they have been loaded


class FeedbackController:
    """Stores feedback, and remembers the latest feedback that created a rule."""

    def __init__(self, host: ControllerHost, assistant_worker: AssistantWorker) -> None:
        self._host = host
        self._assistant_worker = assistant_worker
        self._latest_rule_feedback: _RuleFeedback | None = None

    def get_command_handlers(self) -> CommandHandlers:
        return {"widen": self._widen_latest_rule, "take_back": self.revoke_latest_rule}

    def record_feedback(
        self, delivery_id: int, action: FeedbackAction, scope: RuleScope = RuleScope.EVENT
    ) -> None:
        self._submit_feedback(
            delivery_id,
            action,
            lambda services: services.feedback.record_feedback(delivery_id, action, scope),
        )
        feedback = self._latest_rule_feedback
        if feedback is not None and action.creates_rule and scope is RuleScope.EVENT:
            self._assistant_worker.submit_call(
                partial(self._load_choices, delivery_id), partial(self._offer_reasons, feedback)
            )

    def record_join(self, ref: ItemRef) -> None:
        self._assistant_worker.submit_call(lambda services: services.feedback.record_join(ref))

    def _submit_feedback(
        self,
        delivery_id: int,
        action: FeedbackAction,
        store_feedback: Callable[[AssistantServices], ProfileRule | None],
    ) -> None:
        rule_feedback = None
        if action.creates_rule:
            rule_feedback = _RuleFeedback(
                delivery_id=delivery_id, action=action, monotonic_time=time.monotonic()
            )
            self._latest_rule_feedback = rule_feedback

        def show_result(rule: ProfileRule | None) -> None:
            if rule_feedback is not None:
                rule_feedback.sentence = sanitize_text(rule.sentence) if rule else ""
                self._show_rule_toast(rule_feedback.sentence)
            reload_screens(self._host, ScreenId.INBOX)

        self._assistant_worker.submit_call(store_feedback, show_result)

    def _load_choices(self, delivery_id: int, services: AssistantServices) -> _RuleChoices:
        """Omit the reasons while the learner is being rebuilt, which could take seconds."""
        reasons: _Reasons = ()
        with suppress(ModelUnavailableError):
            services.profile.list_learned_rules(should_wait=False)
            with open_advisor(services.profile, self._host.display_config.formatter) as advisor:
                reasons = advisor.list_reasons(delivery_id)
        overriding_rule = services.feedback.find_overriding_rule(delivery_id)
        return _RuleChoices(
            reasons=reasons,
            scopes=services.feedback.list_scopes(delivery_id),
            warning=format_override_warning(overriding_rule) if overriding_rule else "",
        )

    def _offer_reasons(self, feedback: _RuleFeedback, choices: _RuleChoices) -> None:
        feedback.choices = choices
        if feedback is not self._latest_rule_feedback:
            return
        if choices.warning:
            self._host.show_toast(choices.warning, severity="warning")
        elif choices.reasons:
            key_label = get_toast_key_label(self._host, "widen")
            lines = (f"{number}. {item.sentence}" for number, item in enumerate(choices.reasons, 1))
            self._host.show_toast(
                "\n".join(lines),
                title=f"Is one of these the reason? {key_label or 'Widen'} picks one.",
                timeout_seconds=_RULE_TOAST_SECONDS,
            )

    def _show_rule_toast(self, sentence: str) -> None:
        links = (
            format_command_link("take_back", "Undo", get_toast_key_label(self._host, "undo")),
            format_command_link("widen", "Widen", get_toast_key_label(self._host, "widen")),
        )
        self._host.show_toast(
            LINK_SEPARATOR.join(links),
            title=sentence,
            timeout_seconds=_RULE_TOAST_SECONDS,
            is_markup=True,
        )

    def has_revocable_rule(self, *, since: float) -> bool:
        """Whether a rule created after the monotonic time `since` still has its toast."""
        feedback = self._latest_rule_feedback
        if feedback is None:
            return False
        if feedback.monotonic_time <= max(since, time.monotonic() - _RULE_TOAST_SECONDS):
            return False
        return not feedback.sentence or self._host.has_toast(feedback.sentence)

    def revoke_latest_rule(self) -> None:
        self.revoke_feedback(self._require_latest_rule_feedback().delivery_id)

    def revoke_feedback(self, delivery_id: int) -> None:
        def show_result(_: None) -> None:
            self._host.clear_toasts()
            self._host.show_toast("Your answer is taken back.")
            reload_screens(self._host, ScreenId.INBOX)

        self._latest_rule_feedback = None
        self._assistant_worker.submit_call(
            lambda services: services.feedback.revoke_feedback(delivery_id), show_result
        )

    def ask_rule_scope(
        self, delivery_id: int, action: FeedbackAction | None, description: str
    ) -> None:
        """Ask for a reason or a scope for `action`. `description` names the rule."""
        if action is None or not action.creates_rule:
            raise TactError("Only 'Do not interrupt' and 'Interrupt me' can be widened.")
        self._assistant_worker.submit_call(
            partial(self._load_choices, delivery_id),
            partial(self._open_scope_dialog, delivery_id, action, description),
        )

    def _open_scope_dialog(
        self, delivery_id: int, action: FeedbackAction, description: str, choices: _RuleChoices
    ) -> Awaitable[object]:
        dialog = RuleScopeDialog(
            self._host.display_config,
            "Interrupt me" if action is FeedbackAction.INTERRUPT_ME else "Do not interrupt",
            f"{description}\nWhat should the rule apply to?",
            {format_reason(reason): reason.draft for reason in choices.reasons},
            {label: scope for label, scope in _SCOPES_BY_LABEL.items() if scope in choices.scopes},
        )
        self._host.clear_toasts()
        return self._host.push_screen(dialog, partial(self._widen_rule, delivery_id, action))

    def _widen_rule(
        self, delivery_id: int, action: FeedbackAction, choice: RuleDraft | RuleScope
    ) -> None:
        if isinstance(choice, RuleScope):
            self.record_feedback(delivery_id, action, choice)
        else:
            self._submit_feedback(
                delivery_id,
                action,
                lambda services: services.feedback.record_reason(delivery_id, choice),
            )

    async def _widen_latest_rule(self) -> None:
        feedback = self._require_latest_rule_feedback()
        arguments = (feedback.delivery_id, feedback.action, feedback.sentence)
        if feedback.choices is None:
            self.ask_rule_scope(*arguments)
        else:  # the dialog opens before the next key is dispatched
            await self._open_scope_dialog(*arguments, feedback.choices)

    def _require_latest_rule_feedback(self) -> _RuleFeedback:
        if self._latest_rule_feedback is None:
            raise TactError(
                "No recent 'Do not interrupt' or 'Interrupt me' answer. "
                "Select an earlier one in the inbox."
            )
        return self._latest_rule_feedback
