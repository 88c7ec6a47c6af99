"""The fixed text of the invitations of Meet, Teams, Zoom, Webex, GoTo, Chime, Skype and Jitsi.

Entries are separated by `|` or a newline. Case, accents, spaces and punctuation are ignored.
"""

# The last line of Google's section.
SECTION_WARNINGS = """
Please do not edit this section | Please do not edit this section of the description
Do not edit this section of the description | Bitte bearbeiten Sie diesen Abschnitt nicht
Bitte diesen Abschnitt nicht bearbeiten | Veuillez ne pas modifier cette section
Merci de ne pas modifier cette section | No edites esta sección | Não edite esta seção
Non modificare questa sezione | Bewerk dit gedeelte niet | このセクションは編集しないでください
"""

# Headings and sentences. A line is boilerplate only if all of its sentences are listed.
PHRASES = """
Join | Join meeting | Join the meeting | Join the meeting now | Join now | Join online
Joining info | Meeting link | Meeting URL | Meeting chat link | Join instructions
Joining instructions | Learn more | Help | Need help | Go to | Legal | Privacy and security
System reference | More info | Join with Google Meet | Google Meet joining info | Video call link
Join Hangouts Meet | Learn more about Meet at | This event has a video call | View your event at
To see detailed information for automatically created events like this one, \
use the official Google Calendar app
This event was created from an email you received in Gmail | Microsoft Teams
Microsoft Teams meeting | Microsoft Teams Need help | Join Microsoft Teams Meeting
Join on your computer, mobile app or room device | Join on your computer or mobile app
Click here to join the meeting | Download Teams | Join on the web | Learn more about Teams
Or join by entering a meeting ID | Meeting options | For organizers | Reset PIN | Reset dial-in PIN
Find a local number | Local numbers | Alternate VTC instructions
Alternate VTC dialing instructions | Join Skype Meeting | Trouble Joining | Try Skype Web App
Forgot your dial-in PIN | Hi there | Join Zoom Meeting | Join Zoom Webinar | Join ZoomGov Meeting
Find your local number | Join from PC, Mac, Linux, iOS or Android
Join from PC, Mac, iPad, or Android | Join by Skype for Business | International numbers
International numbers available | View meeting insights with Zoom AI Companion | Meeting agenda
Daily | Weekly | Monthly
Please download and import the following iCalendar (.ics) files to your calendar system
Please click the link below to join the webinar | Do not delete or change any of the following text
Join Webex meeting | More ways to join | When it's time, join your Webex meeting here
When it's time, join the Webex meeting here | Join from the meeting link | Join by meeting number
Global call-in numbers | Toll-free calling restrictions | Can't join the meeting | Contact support
If you are a host, click here to view host information | If you are a host, click here
to view host information | Please join my meeting from your computer, tablet or smartphone
New to GoToMeeting | Get the app now and be ready when your first meeting starts
For supported devices, tap a one-touch number below to join instantly
You have been invited to an online meeting, powered by Amazon Chime | Click to join the meeting
Amazon Chime Meeting Information | Conference Bridge Information | Download Amazon Chime at
You can use your computer's microphone and speakers; however, a headset is recommended
Click the following link to join the meeting | Just want to dial in on your phone
Click this link to see the dial in phone numbers for this meeting

Teilnehmen | Mit Google Meet teilnehmen | Über Google Meet teilnehmen | Weitere Informationen
Weitere Infos | Hilfe | Microsoft Teams-Besprechung | Microsoft Teams Benötigen Sie Hilfe
Benötigen Sie Hilfe | Jetzt an der Besprechung teilnehmen
An Microsoft Teams-Besprechung teilnehmen | Nehmen Sie auf dem Computer oder in der mobilen App teil
Teams herunterladen | Im Web beitreten
Nehmen Sie auf dem Computer, in der mobilen App oder im Raumgerät teil | Besprechungsoptionen
Hier klicken, um an der Besprechung teilzunehmen | Für Organisatoren | Einwahl-PIN zurücksetzen
PIN zurücksetzen | Lokale Nummer suchen | Zoom-Meeting beitreten | An Zoom-Meeting teilnehmen
Ortseinwahl suchen | Meeting beitreten | Meeting-Link | Weitere Methoden zum Beitreten
Den nachstehenden Text bitte nicht löschen oder ändern | Über den Meeting-Link beitreten

Rejoindre | Participer avec Google Meet | En savoir plus | Aide | Besoin d'aide
Réunion Microsoft Teams | Microsoft Teams Besoin d'aide | Rejoindre la réunion maintenant
Rejoignez la réunion maintenant | Cliquez ici pour participer à la réunion | Télécharger Teams
Participez à partir de votre ordinateur, de votre application mobile ou de l'appareil de la salle
Rejoindre sur votre ordinateur ou application mobile | Cliquez ici pour rejoindre la réunion
Rejoindre sur le web | Options de réunion | Pour les organisateurs | Participer à la réunion Zoom
Rejoindre la réunion Zoom | Trouvez votre numéro local | Rejoindre la réunion
Ne pas supprimer ni modifier le texte suivant

Unirse | Unirse con Google Meet | Unirme con Google Meet | Más información | Ayuda | Necesita ayuda
Reunión de Microsoft Teams | Unirse a la reunión ahora | Únase a la reunión ahora | Descargar Teams
Únase a través de su ordenador, aplicación móvil o dispositivo de sala | Unirse en la web
Haga clic aquí para unirse a la reunión | Opciones de la reunión | Para organizadores
Unirse a la reunión Zoom | Unirse a la reunión de Zoom | Entrar Zoom Reunión
Encuentre su número local

Ingressar | Entrar com o Google Meet | Saiba mais | Precisa de ajuda | Reunião do Microsoft Teams
Ingressar na reunião agora | Ingresse no seu computador, aplicativo móvel ou dispositivo de sala
Clique aqui para ingressar na reunião | Opções de reunião | Entrar na reunião Zoom
Ingressar na reunião Zoom | Localizar seu número local

Partecipa | Partecipa con Google Meet | Altre informazioni | Serve aiuto
Riunione di Microsoft Teams | Partecipa alla riunione ora
Partecipa da computer, app per dispositivi mobili o dispositivo della stanza
Fai clic qui per partecipare alla riunione | Opzioni riunione | Per gli organizzatori
Entra nella riunione in Zoom | Trova il tuo numero locale

Deelnemen | Deelnemen via Google Meet | Meer informatie | Hulp nodig | Microsoft Teams-vergadering
Nu deelnemen aan de vergadering
Neem deel vanaf uw computer, mobiele app of apparaat voor vergaderruimte
Klik hier om deel te nemen aan de vergadering | Opties voor vergadering | Voor organisatoren
Deelnemen aan Zoom-vergadering

Собрание Microsoft Teams | Присоединиться к собранию | Подключиться к конференции Zoom
Google Meet に参加 | Microsoft Teams 会議 | 今すぐ会議に参加する | Zoomミーティングに参加する
Zoom ミーティングに参加 | コンピューター、モバイルアプリケーション、またはルームデバイスで参加する
ここをクリックして会議に参加してください | 会議オプション | 開催者向け | 市内番号を検索
Microsoft Teams 会议 | 立即加入会议 | 加入 Zoom 会议 | 加入 Zoom 會議 | 查找本地号码
Microsoft Teams 모임 | 지금 모임에 참가 | Zoom 회의 참가
"""

# The headings of lists of phone numbers and video system addresses, and the labels in them.
DIAL_HEADINGS = """
Dial | Or dial | Join by phone | Dial in by phone | Or call in (audio only) | More phone numbers
One tap mobile | Or One tap mobile | iPhone one-tap | Or iPhone one-tap | Phone one-tap | One-touch
Dial by your location | Telephone | Or Telephone | Join via audio | Dial-in | Join by SIP | SIP
Dial (for higher quality, dial a number based on your current location) | Join by H.323 | H.323
Join with a video conferencing device | Join on a video conferencing device | Tenant key
Tap to join from a mobile device (attendees only) | Join from a video system or application
Join using Microsoft Lync or Microsoft Skype for Business | You can also dial in using your phone
Join from a video-conferencing room or system | Dial in or type | Or dial directly
Or, call in using your phone | Call in using your phone | One-click Dial-in (US) | SIP video system
Oder wählen Sie | Oder per Telefon | Weitere Telefonnummern | Per Telefon einwählen
Oder anrufen (nur Audio) | Schnelleinwahl mobil | Einwahl nach aktuellem Standort
Über Telefon beitreten | Über SIP beitreten | Über H.323 beitreten | Ou composez le | Ou appelez le
Autres numéros de téléphone | Une seule touche sur l'appareil mobile
Composez un numéro en fonction de votre emplacement | Ou composer le numéro (audio seulement)
Participer par téléphone | O marca el | Más números de teléfono | Móvil con un toque
Marcar según su ubicación | Marcar por teléfono | O llame (solo audio) | Ou disque
Mais números de telefone | Dispositivo móvel de um toque | Discar pelo seu local | Oppure componi
Altri numeri di telefono | Un tocco su dispositivo mobile | Of bel | Meer telefoonnummers
Componi in base alla tua posizione | ワンタップモバイル | ワンタップ モバイル機器 | 所在地でダイアル
その他の電話番号 | 手机一键拨号 | 根据您的位置拨号
"""

MEETING_ID_LABELS = """
Meeting ID | Webinar ID | Conference ID | Phone conference ID | Video ID | Video Conference ID
Meeting number | Meeting number (access code) | Access code | Meeting PIN | Besprechungs-ID
Telefonkonferenz-ID | Meeting-Kennnummer (Zugriffscode) | ID de réunion | ID de la réunion
Numéro de la réunion (code d'accès) | ID de reunión | Id. de la reunión | ID da reunião
ID riunione | Vergadering-ID | Vergaderings-ID | Идентификатор собрания | Идентификатор конференции
ミーティング ID | 会議 ID | 会议号 | 会议 ID | 會議 ID | 회의 ID | 모임 ID
"""

PASSCODE_LABELS = """
Passcode | Password | Meeting password | Meeting passcode | Webinar passcode | PIN | Kenncode
Kennung | Passwort | Meeting Passwort | Code secret | Mot de passe | Mot de passe de la réunion
Code d'accès | Código de acceso | Contraseña | Senha | Senha de acesso | Codice d'accesso
Wachtwoordcode | Toegangscode | Секретный код | Код доступа | パスコード | パスワード | 密码 | 密碼
암호
"""

# What follows the host's name in the first line of an invitation.
INVITATION_SUFFIXES = """
is inviting you to a scheduled Zoom meeting | is inviting you to a scheduled ZoomGov meeting
is inviting you to a scheduled Webex meeting | invites you to join this Webex meeting
lädt Sie zu einem geplanten Zoom-Meeting ein | vous invite à une réunion Zoom planifiée
vous invite à une réunion Zoom programmée | le está invitando a una reunión de Zoom programada
está convidando você para uma reunião Zoom agendada
ti sta invitando a una riunione pianificata in Zoom
nodigt u uit voor een geplande Zoom-vergadering | приглашает вас на запланированную конференцию Zoom
さんがあなたを予約されたZoomミーティングに招待しています | 邀请您参加预先安排的 Zoom 会议
"""

TOPIC_LABELS = (
    "Topic | Thema | Sujet | Tema | Tópico | Argomento | Onderwerp | Тема | トピック | 主题"
)
TIME_LABELS = "Time | Uhrzeit | Zeit | Heure | Hora | Ora | Tijd | Время | 時間 | 時刻 | 时间"
