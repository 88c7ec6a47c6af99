"""Separating the organizer's words from the text that call providers generate."""

import pytest

from tactful.calendar_store.events.notes.boilerplate import split_notes

TITLE = "Planning"
GOOGLE_MARKER = f"-::~:~::~{':~' * 36}::~:~::-"
TEAMS_RULE = "_" * 80
TEAMS_URL = "https://teams.microsoft.com/l/meetup-join/19%3ameeting_a%40thread.v2/0?context=x"
TEAMS_HELP_URL = "https://aka.ms/JoinTeamsMeeting?omkt=en-US"
TEAMS_OPTIONS_URL = "https://teams.microsoft.com/meetingOptions/?organizerId=1"
MEET_URL = "https://meet.google.com/aaa-bbbb-ccc"
MEET_HELP_URL = "https://support.google.com/a/users/answer/9282720"
ZOOM_URL = "https://example.zoom.us/j/81100022233?pwd=abc.1"

MEET_LINES = f"""Join with Google Meet: {MEET_URL}
Or dial: (US) +1 202-555-0142 PIN: 111222333#
More phone numbers: https://tel.meet/aaa-bbbb-ccc?pin=111222333&hs=7

Learn more about Meet at: {MEET_HELP_URL}"""
BLOCKS = {
    "meet": f"{GOOGLE_MARKER}\n{MEET_LINES}\n\nPlease do not edit this section.\n{GOOGLE_MARKER}",
    "meet-export": MEET_LINES,
    "meet-unlisted-language": f"""{GOOGLE_MARKER}
Dołącz w Google Meet: {MEET_URL}

Więcej informacji o Meet: {MEET_HELP_URL}

Nie edytuj tej sekcji.
{GOOGLE_MARKER}""",
    "teams": f"""{TEAMS_RULE}
Microsoft Teams Need help?<{TEAMS_HELP_URL}>
Join the meeting now<{TEAMS_URL}>
Meeting ID: 211 000 222 333
Passcode: aB1cD2
{"_" * 32}
Dial in by phone
+1 202-555-0142,,111222333#<tel:+12025550142,,111222333#> United States, Washington
Find a local number<https://dialin.teams.microsoft.com/a?id=111222333>
Phone conference ID: 111 222 333#
Join on a video conferencing device
Tenant key: example@m.webex.com<mailto:example@m.webex.com>
Video ID: 111 222 333 4
For organizers: Meeting options<{TEAMS_OPTIONS_URL}> | Reset dial-in PIN<https://dialin.teams.microsoft.com/usp>
{TEAMS_RULE}""",
    "teams-classic": f"""{TEAMS_RULE}
Microsoft Teams meeting
Join on your computer, mobile app or room device
Click here to join the meeting<{TEAMS_URL}>
Meeting ID: 211 000 222 333
Passcode: aB1cD2
Download Teams<https://www.microsoft.com/en-us/microsoft-teams/download-app> | Join on the web<https://www.microsoft.com/microsoft-teams/join-a-meeting>
Learn More<{TEAMS_HELP_URL}> | Help<https://it.example.org/> | Meeting options<{TEAMS_OPTIONS_URL}>
{TEAMS_RULE}""",
    "teams-short-link": f"""{TEAMS_RULE}
Microsoft Teams meeting
Join: https://teams.microsoft.com/meet/211000222333?p=abc
Meeting ID: 211 000 222 333
Passcode: aB1cD2
Need help?<{TEAMS_HELP_URL}> | System reference<{TEAMS_URL}>
{TEAMS_RULE}""",
    "teams-german": f"""{TEAMS_RULE}
Microsoft Teams Benötigen Sie Hilfe?<{TEAMS_HELP_URL}>
Jetzt an der Besprechung teilnehmen<{TEAMS_URL}>
Besprechungs-ID: 211 000 222 333
Kennung: aB1cD2
Für Organisatoren: Besprechungsoptionen<{TEAMS_OPTIONS_URL}>
{TEAMS_RULE}""",
    "teams-unlisted-language": f"""{TEAMS_RULE}
Microsoft Teams Tarvitsetko apua?<{TEAMS_HELP_URL}>
Liity kokoukseen nyt<{TEAMS_URL}>
Kokouksen tunnus: 211 000 222 333
Tunnuskoodi: aB1cD2
Järjestäjille: Kokousasetukset<{TEAMS_OPTIONS_URL}>
{TEAMS_RULE}""",
    "zoom": f"""Dr. Ann Example is inviting you to a scheduled Zoom meeting.

Topic: {TITLE}
Time: Mar 10, 2027 10:00 AM Amsterdam, Berlin, Rome

Join Zoom Meeting
{ZOOM_URL}

Meeting ID: 811 0002 2233
Passcode: 123456

---

One tap mobile
+12025550142,,81100022233#,,,,*123456# US (Washington DC)

Dial by your location
• +1 202 555 0142 US (Washington DC)
• 877 555 0142 US Toll-free
Meeting ID: 811 0002 2233
Find your local number: https://example.zoom.us/u/abc

Join by SIP
81100022233@zoomcrc.com

Join by H.323
192.0.2.11 (US West)""",
    "zoom-french": f"""Ann vous invite à une réunion Zoom planifiée.
Participer à la réunion Zoom
{ZOOM_URL}

ID de réunion : 811 0002 2233
Code secret : 123456""",
    "zoom-japanese": f"""──────────
例さんがあなたを予約されたZoomミーティングに招待しています。
Zoomミーティングに参加する
{ZOOM_URL}
ミーティングID: 811 0002 2233
パスコード: 123456
──────────""",
    "webex": """-- Do not delete or change any of the following text. --

When it's time, join your Webex meeting here.
Join meeting<https://example.webex.com/example/j.php?MTID=m1>
Meeting number (access code): 2500 111 2222
Meeting password:
aB1cD2 (221232 from phones and video systems)

Join by phone
+1-202-555-0142 United States Toll
Join from a video system or application
Dial 25001112222@example.webex.com
You can also dial 192.0.2.68 and enter your meeting number.

Need help? Go to https://help.webex.com""",
    "goto": """Please join my meeting from your computer, tablet or smartphone.
https://meet.goto.com/111222333

You can also dial in using your phone.
United States: +1 (202) 555-0142

Access Code: 111-222-333

Get the app now and be ready when your first meeting starts: https://meet.goto.com/install""",
}
ORGANIZER_LINES = [
    "Bring last quarter's numbers.",
    "Join Zoom Meeting five minutes early, please.",
    "Learn more: https://wiki.example.org/planning",
    "Backup room: https://example.zoom.us/j/900",
    "If you get lost, call Ann on +49 30 5550142",
    "Topic: hiring",
    "予算の資料を持参してください。",
]
use_each_block = pytest.mark.parametrize("block", BLOCKS.values(), ids=BLOCKS)


@use_each_block
def test_split_notes_folds_whole_block(block):
    notes = split_notes(f"Agenda:\n- Budget\n\n{block}\n\nSee you there.", TITLE)
    assert notes == ("Agenda:\n- Budget\n\nSee you there.", block)


@use_each_block
def test_split_notes_folds_block_in_html(block):
    markup = block.replace("<", "&lt;").replace(">", "&gt;").replace("\n", "<br>")
    assert split_notes(f"<p><b>Budget</b></p>{markup}", TITLE).organizer_text == "Budget"


def test_split_notes_folds_html_links():
    markup = f"""<html><body><div>Budget</div><div>{TEAMS_RULE}</div>
    <div><span>Microsoft Teams</span> <a href="{TEAMS_HELP_URL}">Need help?</a></div>
    <div><a href="{TEAMS_URL}">Join the meeting now</a></div>
    <div><span>Meeting ID: </span><span>211 000 222 333</span></div><hr></body></html>"""
    assert split_notes(markup, TITLE).organizer_text == "Budget"


@pytest.mark.parametrize("name", [name for name in BLOCKS if "unlisted" not in name])
def test_split_notes_keeps_organizer_line_at_any_index(name):
    lines = BLOCKS[name].split("\n")
    for line in ORGANIZER_LINES:
        for index in range(len(lines) + 1):
            notes = "\n".join([*lines[:index], line, *lines[index:]])
            assert line in split_notes(notes, TITLE).organizer_text


@use_each_block
@pytest.mark.parametrize(
    "line",
    [
        "PIN: 4711",
        "Access code: 482913",
        "Ann: +49 30 5550142",
        "Time: 10:30",
        "Legal",
        "Microsoft Teams",
        "- Join Zoom Meeting",
    ],
)
def test_split_notes_keeps_similar_paragraph_around_block(block, line):
    notes = f"Agenda\n{line}\n\n{block}\n\n{line}"
    assert split_notes(notes, TITLE).organizer_text == f"Agenda\n{line}\n\n{line}"


@pytest.mark.parametrize(
    "notes",
    [
        f"We use Zoom this time:\n{ZOOM_URL}",
        f"Both teams\n{TEAMS_RULE}\nPasscode: 4711\n{TEAMS_RULE}",
        "Both teams\nAccess code: 111 222 333\nGate: 5550142#",
        "Bring laptops. Ann is inviting you to a scheduled Zoom meeting.",
        "Zoom in on the numbers\n\n\n\nMeeting agenda\nJoin",
    ],
)
def test_split_notes_keeps_notes_without_block(notes):
    assert split_notes(notes, TITLE) == (notes, "")
