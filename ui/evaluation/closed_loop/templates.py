"""The title vocabulary and the event templates that several personas share."""

from tactful.ui.evaluation.closed_loop.models import ALL_DAYS, THU, TUE, WORKDAYS, EventPattern

VOCABULARY = {
    "name": "Priya|Tom|Mei|Jonas|Sara|Diego|Olu|Hannah|Ravi|Kate|Luca|Noor|Ben|Yuki|Anna|Marc"
    "|Ines|Sam|Leah|Omar|Chris|Dana|Felix|Grace",
    "company": "Acme|Globex|Initech|Hooli|Umbrella|Vandelay|Soylent|Tyrell|Wonka|Stark|Cyberdyne"
    "|Oscorp|Dunder|Aperture",
    "topic": "billing|search|onboarding|Q2 roadmap|API v3|pricing|mobile app|data retention"
    "|checkout|SSO|analytics|migration|latency|hiring plan|permissions|notifications",
    "child": "Mia|Theo",
    "doctor": "Patel|Okafor|Lindqvist|Moreau|Tanaka|Weiss",
    "ailment": "follow-up|results|knee|annual|referral|back",
    "chore": "parcel|library books|insurance form|tax receipts|bike light|dry cleaning|gift"
    "|filters",
}
ROOMS = "Room 2.14|Boardroom|Room 1.03||"
INTERNAL_TITLES = (
    "{topic} sync|{topic} review|Chat re {topic}|{name} / {topic}|Kickoff: {topic}"
    "|{topic} next steps"
)
CUSTOMER_TITLES = (
    "{company} <> us: {topic}|{company} demo|Intro call {name} ({company})|{company} {topic} review"
)
BROADCAST_TITLES = "Tech talk: {topic}|Brown bag: {topic}|{topic} show and tell|AMA with {name}"
MEDICAL_TITLES = (
    "Dr {doctor} {ailment}|Dentist ({doctor})|Physio {ailment}|Blood test {ailment}|MRI {ailment}"
)
CHILDREN_TITLES = (
    "Pick up {child} at {name}'s|{child} parents' evening ({doctor})"
    "|{child} playdate with {name}|Take {child} to {name}'s party"
)
CHORE_TITLES = "Sort out {chore}|Collect {chore}|Remember {chore}|{chore} for {name}"
SOCIAL_TITLES = "Dinner with {name}|Drinks with {name}|Cinema w/ {name}|{name}'s leaving do"

STANDUP = EventPattern("standup", "Daily standup", WORKDAYS, (9.5,), 15, attendee_range=(6, 7))
LUNCH = EventPattern("routine", "Lunch", WORKDAYS, (12.5,), 30, is_transparent=True)
FOCUS = EventPattern("focus", "Focus time", (TUE, THU), (13.5,), 180)
ALL_HANDS = EventPattern(
    "broadcast", "All hands", (THU,), (11,), 60, attendee_range=(40, 60), own_organizer_rate=0
)
ONE_TO_ONE = EventPattern("one_to_one", "{name} / me 1:1", (TUE,), (15,), attendee_range=(1, 1))
MEDICAL_VISIT = EventPattern(
    "medical",
    MEDICAL_TITLES,
    weekly_rate=1,
    calendar="Personal",
    locations="Elm Street Surgery|City Clinic|",
    is_high_stakes=True,
    alarm_minutes=(1440, 15),
)
CHORE = EventPattern(
    "chore", CHORE_TITLES, ALL_DAYS, (8, 12, 17.5, 18.5), 15, 3, "Personal", is_transparent=True
)
