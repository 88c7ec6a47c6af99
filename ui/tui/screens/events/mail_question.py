"""The confirmation before mail is sent."""

from collections.abc import Sequence
from enum import Enum, auto
from functools import partial
from typing import override

from tactful.calendar_store.mail.mime import get_subject_prefix
from tactful.calendar_store.mail.service import PendingMail
from tactful.ui.presentation.events.mail_text import format_messages
from tactful.ui.tui.core.commands import CommandHandlers
from tactful.ui.tui.core.display_config import DisplayConfig
from tactful.ui.tui.screens.dialogs.question import QuestionDialog

_MAX_LISTED_MAIL_COUNT = 5
# `y` and `n` are the keys of these commands in every question.
_COMMAND_ALIASES = frozendict(accept="send_now", decline="send_later")


class MailChoice(Enum):
    """What happens to the listed mail."""

    SEND = auto()
    POSTPONE = auto()
    DISCARD = auto()


class MailQuestionDialog(QuestionDialog[MailChoice]):
    """Lists `mails` with their recipients. Closing it postpones them."""

    DEFAULT_CSS = """
    MailQuestionDialog #box { width: 76; }
    MailQuestionDialog TextBlock { max-height: 14; }
    """

    def __init__(self, config: DisplayConfig, mails: Sequence[PendingMail]) -> None:
        lines = [_format_mail(mail) for mail in mails[:_MAX_LISTED_MAIL_COUNT]]
        if len(mails) > _MAX_LISTED_MAIL_COUNT:
            lines.append(f"and {len(mails) - _MAX_LISTED_MAIL_COUNT} more")
        choices = {
            "send_now": MailChoice.SEND,
            "send_later": MailChoice.POSTPONE,
            "send_never": MailChoice.DISCARD,
        }
        super().__init__(config, "Send mail?", "\n".join(lines), choices)

    @override
    def get_command_handlers(self) -> CommandHandlers:
        postpone_mail = partial(self.close_dialog, MailChoice.POSTPONE)
        return {**super().get_command_handlers(), "close": postpone_mail}

    @override
    def resolve_command(self, command_name: str) -> str:
        return _COMMAND_ALIASES.get(command_name) or super().resolve_command(command_name)


def _format_mail(mail: PendingMail) -> str:
    text = f"{mail.title}: {'; '.join(format_messages(mail))}"
    return f"{text} ({get_subject_prefix(mail.messages[0]).lower()})" if mail.is_reply else text
