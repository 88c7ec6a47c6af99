"""Classifies a weekday that is a phrase's only date but could describe the next title word."""

from tactful.calendar_store.errors import ErrorCode
from tactful.calendar_store.phrases.grammar.clauses import Clause, ClauseSet, collect_token_indexes
from tactful.calendar_store.phrases.grammar.days import WEEKDAY_WORDS, DayExpression
from tactful.calendar_store.phrases.grammar.keywords import is_content_word
from tactful.calendar_store.phrases.grammar.recurrence import RecurrencePattern
from tactful.calendar_store.phrases.grammar.tokens import make_phrase_error, make_word_set

# After a weekday, these form the name of a weekly institution.
_INSTITUTION_NOUNS = make_word_set(
    "school service services mass prayer prayers sermon roast market club league paper papers "
    "newspaper crossword newsletter"
)
# Before a weekday, these make it an adjective, as in "plan Saturday party".
_ADJECTIVE_PREFIXES = make_word_set(
    "for about re of the a my our his her their your plan prep prepare organize organise arrange "
    "book cancel reschedule confirm write draft print buy order finish discuss rehearse"
)
# After the noun, these denote work on another day, as in "Monday standup notes".
_PREPARATION_NOUNS = make_word_set(
    "prep preparation notes agenda slides recap debrief tickets invites invitations rota"
)


def resolve_title_weekday(clause_set: ClauseSet) -> ClauseSet:
    """Keep the weekday of "Sunday school 10am" as the date and as a title word.

    Raise `PhraseError` for "Sunday school prep 5pm", which need not take place on that day.
    """
    day_clauses = [
        clause
        for clause in clause_set.clauses
        if clause.has_value(DayExpression, RecurrencePattern)
    ]
    if len(day_clauses) != 1 or len(day_clauses[0].values) != 1:
        return clause_set
    (clause,) = day_clauses
    cursor = clause_set.cursor
    weekday_index = clause.stop_index - 1
    prefix_words = set(map(cursor.get_word, range(clause.start_index, weekday_index)))
    if cursor.get_word(weekday_index) not in WEEKDAY_WORDS or prefix_words - _ADJECTIVE_PREFIXES:
        return clause_set
    clause_indexes = collect_token_indexes(clause_set.clauses)
    following_words: list[str] = []
    for index in range(clause.stop_index, len(cursor.tokens)):
        if index in clause_indexes or not is_content_word(cursor.get_word(index)):
            break
        following_words.append(cursor.get_word(index))
    if not following_words:
        return clause_set
    noun, *other_words = following_words
    previous_word = cursor.get_word(weekday_index - 1)
    is_institution = noun in _INSTITUTION_NOUNS
    is_first_title_word = clause_indexes.issuperset(range(clause.start_index))
    if (
        previous_word in _ADJECTIVE_PREFIXES
        or (is_institution and other_words and is_first_title_word)
        or (noun not in _ADJECTIVE_PREFIXES and not _PREPARATION_NOUNS.isdisjoint(other_words))
    ):
        weekday_text = cursor.get_source_text(weekday_index, clause.stop_index)
        raise make_phrase_error(
            cursor.get_source_text(weekday_index, clause.stop_index + 1),
            f"write 'on {weekday_text}' if that is the date, or add a date if it is in the title",
            ErrorCode.MISSING_TITLE,
        )
    if not (is_institution and is_first_title_word):
        return clause_set
    # A clause without tokens leaves the weekday in the title.
    implied_clause = Clause(values=clause.values, start_index=0, stop_index=0)
    return ClauseSet(
        cursor, [implied_clause if other is clause else other for other in clause_set.clauses]
    )
