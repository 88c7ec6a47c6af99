"""`tact reply`."""

from tactful.calendar_store.models import REPLY_STATUSES
from tactful.ui.cli.declarations import Choice, declare_argument, declare_command
from tactful.ui.cli.editing.add import add_send_option
from tactful.ui.cli.editing.mail import handle_mail
from tactful.ui.cli.options import (
    add_item_options,
    pass_environment,
    resolve_item_options,
)
from tactful.ui.config.environment import Environment
from tactful.ui.factories import create_editor, open_reader
from tactful.ui.presentation.terminal.output import (
    print_file,
    print_stderr,
)


@declare_command("reply")
@add_item_options()
@declare_argument("answer", type=Choice(list(REPLY_STATUSES)))
@add_send_option
@pass_environment
def reply_to_invitation(
    environment: Environment,
    uid: str,
    date_text: str | None,
    calendar_name: str | None,
    answer: str,
    should_send: bool,
) -> None:
    """Answer an invitation.

    Without --send, this prints the iTIP reply. A server that sends mail forwards the answer at the
    next sync in either case, and is then its only sender.

    \b
      tact reply 5f1c… accept --send
      tact reply 5f1c… decline --on friday > reply.ics
    """
    status = REPLY_STATUSES[answer]
    with open_reader(environment) as reader, create_editor(environment) as editor:
        ref = resolve_item_options(environment, reader, uid, date_text, calendar_name)
        reply_ics = editor.reply_to_invitation(ref, status)
        if not should_send:
            print_file(reply_ics)
        print_stderr(f"Saved your answer: {status.lower()}.")
        handle_mail(environment, editor, {ref.uid}, should_send=should_send)
