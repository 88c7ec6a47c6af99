"""`tact undo` and `tact redo`."""

from tactful.ui.cli.declarations import declare_command
from tactful.ui.cli.editing.mail import handle_mail
from tactful.ui.cli.options import add_json_option, pass_environment
from tactful.ui.config.environment import Environment
from tactful.ui.factories import create_editor
from tactful.ui.presentation.terminal.output import print_json, print_line
lazy from tactful.ui.presentation.serializers.calendar import RedoJson, UndoJson


@declare_command("undo")
@add_json_option
@pass_environment
def undo_change(environment: Environment, as_json: bool) -> None:
    """Undo the last change, such as an edit or a whole import.

    \b
      tact undo
    """
    with create_editor(environment) as editor:
        label = editor.undo_change()
        if as_json:
            print_json(UndoJson(undone=label))
        else:
            print_line(f"Undone: {label}")
        handle_mail(environment, editor)


@declare_command("redo")
@add_json_option
@pass_environment
def redo_change(environment: Environment, as_json: bool) -> None:
    """Redo the last undone change.

    \b
      tact redo
    """
    with create_editor(environment) as editor:
        label = editor.redo_change()
        if as_json:
            print_json(RedoJson(redone=label))
        else:
            print_line(f"Redone: {label}")
        handle_mail(environment, editor)
