"""The commands of `tact`, each of which is imported on demand."""

from collections.abc import Callable, Mapping

from tactful.ui.cli.declarations import CommandDeclaration
lazy from tactful.ui.cli.assistant import profile, reminders, sensors, service
lazy from tactful.ui.cli.editing import add, calendars, edit, outbox, plan, reply, todo, undo
lazy from tactful.ui.cli.exchange import account, conflicts, export, sync, transfer
lazy from tactful.ui.cli.learning import demo, evaluate, insights, observe
lazy from tactful.ui.cli.maintenance import config, doctor, restore
lazy from tactful.ui.cli.viewing import agenda, free, invitations, meetings, search, show

type CommandLoader = Callable[[], CommandDeclaration]

# Each lambda defers the import of its module until the command is needed.
LOADERS_BY_SECTION: Mapping[str, Mapping[str, CommandLoader]] = frozendict(
    {
        "View": {
            "agenda": lambda: agenda.show_agenda,
            "now": lambda: meetings.show_current_event,
            "next": lambda: meetings.show_next_event,
            "join": lambda: meetings.join_call,
            "search": lambda: search.search_items,
            "show": lambda: show.show_item,
            "invitations": lambda: invitations.show_invitations,
            "free": lambda: free.show_free_slots,
        },
        "Edit": {
            "add": lambda: add.add_event,
            "edit": lambda: edit.edit_item,
            "delete": lambda: edit.delete_item,
            "undo": lambda: undo.undo_change,
            "redo": lambda: undo.redo_change,
            "reply": lambda: reply.reply_to_invitation,
            "outbox": lambda: outbox.manage_outbox,
            "todo": lambda: todo.manage_todos,
            "plan": lambda: plan.plan_todos,
            "calendars": lambda: calendars.manage_calendars,
        },
        "Files and sync": {
            "import": lambda: transfer.import_paths,
            "export": lambda: export.print_export,
            "account": lambda: account.manage_accounts,
            "subscribe": lambda: sync.subscribe_to_source,
            "unsubscribe": lambda: sync.unsubscribe_from_source,
            "sync": lambda: sync.run_sync,
            "conflicts": lambda: conflicts.manage_conflicts,
        },
        "Assistant": {
            "reminders": lambda: reminders.show_reminders,
            "inbox": lambda: reminders.show_inbox,
            "feedback": lambda: reminders.record_feedback,
            "snooze": lambda: reminders.snooze_delivery,
            "quiet": lambda: reminders.manage_quiet_time,
            "profile": lambda: profile.manage_profile,
            "service": lambda: service.manage_service,
            "sensors": lambda: sensors.manage_sensors,
        },
        "Learning": {
            "demo": lambda: demo.run_demo,
            "insights": lambda: insights.show_insights,
            "observe": lambda: observe.observe_app,
            "evaluate": lambda: evaluate.evaluate_methods,
        },
        "Maintenance": {
            "config": lambda: config.manage_settings,
            "doctor": lambda: doctor.run_diagnostics,
            "restore": lambda: restore.restore_from_backup,
        },
    }
)
LOADERS_BY_NAME = frozendict(
    (name, load_command)
    for loaders in LOADERS_BY_SECTION.values()
    for name, load_command in loaders.items()
)
