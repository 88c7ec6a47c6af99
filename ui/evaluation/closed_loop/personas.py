"""Six simulated users. None is a real person.

A preference may read `SimulatedEvent.tag`, which is not written to the calendar, so the assistant
has to infer it from titles, attendees and other iCalendar properties.
"""

from tactful.ui.evaluation.closed_loop.models import (
    ALL_DAYS,
    FRI,
    MON,
    SAT,
    THU,
    TUE,
    WED,
    EventPattern,
    Persona,
)
from tactful.ui.evaluation.closed_loop.templates import (
    ALL_HANDS,
    BROADCAST_TITLES,
    CHILDREN_TITLES,
    CHORE,
    CHORE_TITLES,
    CUSTOMER_TITLES,
    FOCUS,
    INTERNAL_TITLES,
    LUNCH,
    MEDICAL_VISIT,
    ONE_TO_ONE,
    ROOMS,
    SOCIAL_TITLES,
    STANDUP,
    VOCABULARY,
)

PERSONAS = (
    Persona(
        name="simulated account manager",
        address="alex@northwind.example",
        provider="outlook",
        vocabulary=VOCABULARY,
        # Interrupt for anything with an external person, and for my 1:1. Nothing else.
        preference=lambda event, busy_state: event.is_external or event.tag == "one_to_one",
        templates=(
            LUNCH,
            ONE_TO_ONE,
            ALL_HANDS,
            EventPattern(
                "team",
                "Pipeline review",
                (MON, THU),
                (9,),
                attendee_range=(5, 8),
                alarm_minutes=(15,),
            ),
            EventPattern(
                "customer",
                "{company} weekly",
                (WED,),
                (10,),
                attendee_range=(3, 4),
                external_rate=1,
            ),
            EventPattern(
                "customer",
                "{company} check-in",
                (FRI,),
                (14,),
                attendee_range=(2, 3),
                external_rate=1,
                first_week=4,
            ),
            EventPattern(
                "customer",
                CUSTOMER_TITLES,
                weekly_rate=7,
                attendee_range=(1, 5),
                external_rate=1,
                is_high_stakes=True,
                alarm_minutes=(15,),
            ),
            EventPattern(
                "internal",
                INTERNAL_TITLES,
                weekly_rate=8,
                attendee_range=(1, 6),
                external_rate=0.2,
                locations=ROOMS,
                alarm_minutes=(15,),
            ),
            EventPattern(
                "preparation",
                "Prep for {company} demo|{company} deal review|{company} {topic} debrief",
                weekly_rate=3,
                attendee_range=(1, 3),
                alarm_minutes=(15,),
            ),
        ),
    ),
    Persona(
        name="simulated engineering manager",
        address="robin@contoso.example",
        provider="google",
        vocabulary=VOCABULARY,
        # Never where I am optional or with more than 10 people, nor for my own blocks.
        preference=lambda event, busy_state: (
            0 < len(event.attendees) < 10 and not event.is_optional
        ),
        templates=(
            STANDUP,
            ALL_HANDS,
            ONE_TO_ONE,
            EventPattern("one_to_one", "1:1 {name}", (WED,), (14,), attendee_range=(1, 1)),
            EventPattern("focus", "Inbox and admin", (MON, WED, FRI), (8.5,)),
            EventPattern(
                "team",
                "Architecture forum",
                (FRI,),
                (11,),
                60,
                attendee_range=(14, 20),
                own_organizer_rate=0,
            ),
            EventPattern(
                "interview",
                "Interview: {name} ({topic})|Onsite loop - {name}",
                weekly_rate=2,
                attendee_range=(1, 2),
                external_rate=1,
                is_high_stakes=True,
            ),
            EventPattern(
                "internal",
                INTERNAL_TITLES,
                weekly_rate=10,
                attendee_range=(2, 8),
                optional_rate=0.4,
                locations=ROOMS,
            ),
            EventPattern(
                "internal",
                INTERNAL_TITLES,
                weekly_rate=3,
                attendee_range=(11, 25),
                optional_rate=0.3,
                own_organizer_rate=0,
                locations=ROOMS,
            ),
            EventPattern(
                "broadcast",
                BROADCAST_TITLES,
                weekly_rate=3,
                attendee_range=(20, 50),
                optional_rate=0.6,
                own_organizer_rate=0,
            ),
        ),
    ),
    Persona(
        name="simulated developer",
        address="kim@fabrikam.example",
        provider="google",
        vocabulary=VOCABULARY,
        # Not while I am in another meeting or focus block, unless it is my 1:1 or an
        # interview; never for lunch. From week 5: no talks and no standup either.
        preference=lambda event, busy_state: (
            event.tag in {"one_to_one", "interview"}
            or (busy_state == "free" and event.tag != "routine")
        ),
        changed_preference=lambda event, busy_state: (
            event.tag in {"one_to_one", "interview"}
            or (busy_state == "free" and event.tag not in {"routine", "broadcast", "standup"})
        ),
        templates=(
            STANDUP,
            LUNCH,
            EventPattern("focus", "Focus time", (MON, TUE, THU), (13.5,), 210),
            ONE_TO_ONE,
            ALL_HANDS,
            EventPattern(
                "interview",
                "Interview: {name} ({topic})|Coding interview - {name}",
                weekly_rate=2,
                duration_minutes=60,
                attendee_range=(1, 2),
                external_rate=1,
                is_high_stakes=True,
            ),
            EventPattern(
                "internal",
                INTERNAL_TITLES,
                weekly_rate=10,
                duration_minutes=60,
                attendee_range=(1, 7),
                optional_rate=0.2,
                locations=ROOMS,
            ),
            EventPattern(
                "broadcast",
                BROADCAST_TITLES,
                weekly_rate=3,
                attendee_range=(20, 50),
                optional_rate=0.6,
                own_organizer_rate=0,
            ),
        ),
    ),
    Persona(
        name="simulated working parent",
        address="jo@tailspin.example",
        provider="google",
        vocabulary=VOCABULARY,
        # Anything medical or about the kids, always. At work only what I organise,
        # and my 1:1.
        preference=lambda event, busy_state: (
            event.tag in {"medical", "children", "one_to_one"}
            or (event.is_own and bool(event.attendees))
        ),
        absence_rate=0.25,
        false_negative_correction_rate=0.5,
        templates=(
            EventPattern(
                "standup",
                "Team check-in",
                (MON, WED, FRI),
                (9.5,),
                15,
                attendee_range=(5, 6),
                own_organizer_rate=0,
            ),
            ONE_TO_ONE,
            EventPattern(
                "children",
                "School run",
                (MON, WED, THU),
                (15,),
                calendar="Family",
                is_high_stakes=True,
            ),
            EventPattern(
                "children",
                "Theo swimming",
                (SAT,),
                (10,),
                60,
                calendar="Family",
                locations="Leisure centre",
            ),
            EventPattern("routine", "Bins out", (TUE,), (20,), 15, calendar="Family"),
            EventPattern("routine", "Yoga", (MON, THU), (7,), 45, calendar="Personal"),
            EventPattern(
                "children",
                CHILDREN_TITLES,
                ALL_DAYS,
                (16, 17, 17.5, 18),
                45,
                3,
                "Family",
                is_high_stakes=True,
                alarm_minutes=(30,),
            ),
            EventPattern(
                "chore",
                CHORE_TITLES,
                ALL_DAYS,
                (8, 12, 17.5, 18.5),
                15,
                5,
                "Family",
                is_transparent=True,
            ),
            MEDICAL_VISIT,
            EventPattern(
                "internal",
                INTERNAL_TITLES,
                weekly_rate=9,
                attendee_range=(1, 7),
                own_organizer_rate=0.35,
                locations=ROOMS,
            ),
        ),
    ),
    Persona(
        name="simulated site reliability engineer",
        address="max@litware.example",
        provider="google",
        vocabulary=VOCABULARY,
        # Nothing after 19:00 except on-call work; no chores and no lunch. From week 5:
        # nothing after 17:00 except on-call work.
        preference=lambda event, busy_state: (
            event.tag == "on_call"
            or (event.start.hour < 19 and event.tag not in {"chore", "routine"})
        ),
        changed_preference=lambda event, busy_state: (
            event.tag == "on_call"
            or (event.start.hour < 17 and event.tag not in {"chore", "routine"})
        ),
        templates=(
            STANDUP,
            EventPattern("routine", "Lunch", (MON, WED, FRI), (12.5,), is_transparent=True),
            EventPattern(
                "on_call",
                "On-call handover",
                (MON, THU),
                (20,),
                15,
                attendee_range=(1, 1),
                is_high_stakes=True,
            ),
            EventPattern("team", "US team sync", (TUE,), (19.5,), attendee_range=(6, 9)),
            EventPattern("team", "Ops review", (WED,), (17.5,), attendee_range=(6, 9)),
            EventPattern(
                "on_call",
                "On-call: {topic} maintenance window|[on-call] {topic} failover"
                "|On-call cover for {name}",
                ALL_DAYS,
                (19.5, 21, 22),
                60,
                2,
                attendee_range=(1, 3),
                is_high_stakes=True,
            ),
            EventPattern(
                "internal",
                INTERNAL_TITLES,
                start_hours=(10, 11, 14, 15, 16, 17, 17.5, 18, 19, 19.5, 20, 21),
                weekly_rate=11,
                attendee_range=(1, 8),
            ),
            EventPattern(
                "social",
                SOCIAL_TITLES,
                ALL_DAYS,
                (19, 19.5, 20),
                120,
                2,
                "Personal",
                locations="The Crown|Luigi's|",
            ),
            CHORE,
        ),
    ),
    Persona(
        name="simulated product manager",
        address="sasha@adatum.example",
        provider="outlook",
        vocabulary=VOCABULARY,
        # Only meetings that I accepted, and medical appointments. From week 5: of the
        # recurring meetings only my 1:1.
        preference=lambda event, busy_state: (
            event.tag == "medical" or (bool(event.attendees) and event.is_accepted)
        ),
        changed_preference=lambda event, busy_state: (
            event.tag in {"medical", "one_to_one"}
            or (bool(event.attendees) and event.is_accepted and not event.is_recurring)
        ),
        noise_rate=0.08,
        false_positive_correction_rate=0.6,
        false_negative_correction_rate=0.25,
        templates=(
            STANDUP,
            FOCUS,
            ONE_TO_ONE,
            EventPattern("team", "Backlog refinement", (WED,), (10.5,), 60, attendee_range=(6, 8)),
            EventPattern(
                "team",
                "Marketing weekly",
                (MON,),
                (14,),
                attendee_range=(6, 9),
                own_organizer_rate=0,
                unconfirmed_rate=1,
            ),
            EventPattern(
                "customer",
                CUSTOMER_TITLES,
                weekly_rate=3,
                attendee_range=(1, 4),
                external_rate=1,
                is_high_stakes=True,
                alarm_minutes=(15,),
            ),
            EventPattern(
                "internal",
                INTERNAL_TITLES,
                weekly_rate=12,
                attendee_range=(1, 9),
                optional_rate=0.2,
                unconfirmed_rate=0.55,
                locations=ROOMS,
                alarm_minutes=(15,),
            ),
            CHORE,
            MEDICAL_VISIT,
        ),
    ),
)
