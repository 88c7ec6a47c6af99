"""The interruption profile. The rules that the user reads are the rules that decide."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from datetime import datetime, tzinfo
from typing import NamedTuple

from tactful.assistant.config import AssistantConfig
from tactful.assistant.features.encoding import encode_context
from tactful.assistant.models import DecisionContext, RebuildRunner
from tactful.assistant.profile.conditions import Conditions
from tactful.assistant.profile.decision_cache import DecisionModelCache
from tactful.assistant.profile.inference import Inference
from tactful.assistant.profile.models import ProfileRule, RuleOrigin
from tactful.assistant.profile.stated_rules import StatedRuleIndex
from tactful.assistant.profile.training import InterruptionTrainer
from tactful.assistant.storage.database import AssistantDatabase
from tactful.assistant.storage.model_cache import ModelCache
from tactful.assistant.storage.records import Rejection, RuleRecord
from tactful.assistant.storage.repositories.rules import RuleRepository
from tactful.assistant.storage.repositories.training_records import TrainingRecordRepository
from tactful.calendar_store.queries.reader import CalendarReader
from tactful.profiling import Decision, Experience, Fact, Modality
from tactful.profiling.interruptions.decision_model import DecisionModel
from tactful.profiling.interruptions.experience import Case
lazy from tactful.assistant.profile.explicit_feedback import is_contradicted
lazy from tactful.assistant.profile.title_rules import select_dormant_rules
lazy from tactful.profiling import InterruptionLearner

_CACHE_SECONDS = 3600

type ReaderFactory = Callable[[], AbstractContextManager[CalendarReader]]
"""Opens a calendar reader for the calling thread."""


class _StoredRules(NamedTuple):
    stated: StatedRuleIndex
    imported: list[ProfileRule]


class Profile:
    """Stated rules, learned facts and imported facts. Thread-safe.

    A method that needs the learner may train it first, so the UI thread must not call it.
    `run_rebuild` and `should_wait` are those of `ModelCache`.
    """

    def __init__(
        self,
        database: AssistantDatabase,
        config: AssistantConfig,
        open_reader: ReaderFactory,
        run_rebuild: RebuildRunner | None = None,
    ) -> None:
        self.database = database
        self.config = config
        self.open_reader = open_reader
        self._rules = RuleRepository(database)
        self._records = TrainingRecordRepository(database)
        self._trainer = InterruptionTrainer(database, config)
        self._model_cache = ModelCache(database, self._trainer, run_rebuild)
        self._decision_cache = DecisionModelCache(database, self._trainer)
        self._stored_rule_cache: tuple[object, _StoredRules | None] = (None, None)
        self._inference_cache: tuple[object, Inference | None] = (None, None)
        # A cache key, and the result of a query that decodes many experiences.
        self._imported_rule_cache: tuple[object, list[ProfileRule]] = (None, [])

    def get_learner(self, *, should_wait: bool = True) -> InterruptionLearner:
        self._trainer.invalidate_on_window_change()
        return self._model_cache.get_model(should_wait=should_wait)

    def is_model_outdated(self) -> bool:
        if not self.config.learning:
            return False
        self._trainer.invalidate_on_window_change()
        return self._decision_cache.is_outdated()

    def update_model(self) -> None:
        """Train and store the model unless it is current, so that no reader has to."""
        if self.is_model_outdated():
            self.list_learned_rules()

    def schedule_update(self) -> bool:
        """Delegate `update_model`, and return whether a subprocess is responsible for it now.

        That keeps numpy out of a long-running process, unless that has loaded the learner already.
        """
        if self._model_cache.is_loaded or not self.is_model_outdated():
            return False
        return self._model_cache.schedule_rebuild(self._get_training_state())

    def list_rules(self) -> list[ProfileRule]:
        """Return the rules in order of precedence: the first one that matches a case decides it.

        Dormant rules are omitted, because no upcoming event matches them.
        """
        return self.partition_rules()[0]

    def partition_rules(self) -> tuple[list[ProfileRule], list[ProfileRule]]:
        """Return the active rules, and the dormant ones, which apply if their title returns."""
        rules = _drop_shadowed_rules(self.list_stated_rules() + self.list_learned_rules())
        with self.open_reader() as reader:
            dormant_rules = select_dormant_rules(rules, reader)
        dormant_ids = set(map(id, dormant_rules))
        return [rule for rule in rules if id(rule) not in dormant_ids], dormant_rules

    def list_stated_rules(self) -> list[ProfileRule]:
        """Return the user's unexpired rules, "always" rules first, then newest first.

        This never needs the learner.
        """
        return self._get_stored_rules().stated.list_rules(self.database.get_timestamp())

    def find_stated_rule(self, case: Case, timestamp: float) -> ProfileRule | None:
        """Return the first stated rule that matches `case` and has not expired at `timestamp`."""
        return self._get_stored_rules().stated.find_rule(case, timestamp)

    def list_learned_rules(self, *, should_wait: bool = True) -> list[ProfileRule]:
        """Return the learner's facts, then the imported ones. Return none if learning is off."""
        if not self.config.learning:
            return []
        with self.open_inference(should_wait=should_wait) as inference:
            return inference.list_rules() + self._list_imported_rules()

    def infer_decision(self, context: DecisionContext, default: Decision) -> Decision:
        """Return the decision of a learned fact or a guess, or else `default`.

        It never waits for a full rebuild.
        """
        with self.open_inference(should_wait=False) as inference:
            return inference.decide_modality(
                context.to_case(), default, self._list_imported_rules()
            )

    @contextmanager
    def open_inference(self, *, should_wait: bool = True) -> Iterator[Inference]:
        """Yield an `Inference` that is up to date with all answers and refused suggestions."""
        # The time is in the key because it moves the training window.
        cache_key = (self.database.get_revision(), self.database.get_timestamp() // _CACHE_SECONDS)
        cached_key, inference = self._inference_cache
        if inference and cached_key == cache_key and not self.database.is_in_transaction:
            yield inference
            return
        self._trainer.invalidate_on_window_change()
        model = self._find_decision_model()
        if model is None:
            with self._open_learner(should_wait) as (learner, refusals):
                if learner.priors is None:
                    yield Inference(learner)
                    return
                model = learner.create_decision_model()
                learner_version = self._model_cache.version
            self._decision_cache.store_model(model, learner_version, refusals)
        inference = Inference(model)
        if not self.database.is_in_transaction:
            self._inference_cache = (cache_key, inference)
        yield inference

    def rank_rules(
        self, upcoming: Sequence[tuple[Case, Modality]]
    ) -> list[tuple[Conditions, Modality]]:
        """Return the rules that the learner would ask about, given the `upcoming` decisions."""
        with self._open_learner(should_wait=True) as (learner, _):
            has_ranges = learner.priors is not None
            return learner.rank_rules(
                [
                    (encode_context(case, has_ranges=has_ranges).to_case(), modality)
                    for case, modality in upcoming
                ]
            )

    def list_current_experiences(self) -> list[Experience]:
        """Return the experiences that are not obsolete, oldest first."""
        return self._records.list_experiences(self._trainer.get_window())

    def list_evidence(self, rule: ProfileRule) -> list[Experience]:
        """Return the current experiences that `rule` matches, newest first."""
        experiences = reversed(self.list_current_experiences())
        return [experience for experience in experiences if rule.matches_case(experience.case)]

    def add_rule(
        self,
        conditions: Conditions,
        modality: Modality,
        replaced_rule: ProfileRule | None = None,
        *,
        is_always: bool = False,
        is_from_feedback: bool = False,
        expires_at: float | None = None,
        delivery_id: int | None = None,
    ) -> ProfileRule:
        """Store a stated rule, which takes precedence over all others except "always" rules.

        `replaced_rule` is deleted, which pins, reverses, narrows or widens it. `delivery_id`
        names the delivery whose feedback creates the rule.
        """
        now = self.database.clock()
        with self.database.begin_write():
            if replaced_rule is not None:
                self.delete_rule(replaced_rule)
            record = RuleRecord(
                fact=_create_stated_fact(conditions, modality),
                is_stated=True,
                # The new rule must sort first even if the clock was set back.
                created_at=max(now.timestamp(), self._rules.get_latest_timestamp()),
                expires_at=expires_at,
                is_always=is_always,
                is_from_feedback=is_from_feedback or delivery_id is not None,
            )
            self._rules.add_rule(record, delivery_id)
        return _to_profile_rule(record, now.tzinfo)

    def delete_rule(self, rule: ProfileRule) -> None:
        """Delete `rule`, and keep the existing evidence from restoring it as a learned fact."""
        fact = rule.fact
        with self.database.begin_write():
            self._rules.delete_by_conditions(fact.when)
            # A rejection without conditions would withdraw every experience.
            if fact.when:
                rejection = Rejection(
                    conditions=fact.when,
                    modality=fact.modality,
                    rejected_at=self.database.get_timestamp(),
                )
                self._records.add_record(rejection)

    def reject_suggestion(self, conditions: Conditions, modality: Modality) -> None:
        """Record that the user refused a suggested rule. No experience is withdrawn."""
        rejected_at = self.database.get_timestamp()
        self._rules.add_rejected_suggestion(
            Rejection(conditions=conditions, modality=modality, rejected_at=rejected_at)
        )

    def list_rejected_suggestions(self) -> list[Rejection]:
        return self._rules.list_rejected_suggestions()

    def list_rejections(self) -> list[Rejection]:
        """Return the rules that the user has deleted or refused."""
        return self._records.list_rejections() + self.list_rejected_suggestions()

    @contextmanager
    def _open_learner(
        self, should_wait: bool
    ) -> Iterator[tuple[InterruptionLearner, list[Rejection]]]:
        """Lock the learner, and yield it with the refused suggestions that it was given."""
        while True:
            learner = self.get_learner(should_wait=should_wait)
            refusals = self.list_rejected_suggestions()
            with self._model_cache.lock:
                # Another thread may have replaced the learner while the lock was free.
                if self._model_cache.holds_model(learner):
                    learner.set_refused_rules((item.conditions, item.modality) for item in refusals)
                    yield learner, refusals
                    return

    def _find_decision_model(self) -> DecisionModel | None:
        """Return None if the learner has to be loaded into this process."""
        model = self._decision_cache.find_model()
        if self._trainer.priors is None:
            return model
        # The first wait can join an update that started before the latest record.
        for _ in range(2):
            if model is None and self._model_cache.delegate_update():
                model = self._decision_cache.find_model()
            else:
                break
        return model

    def _get_training_state(self) -> tuple[str, int, int]:
        """Return a value that changes with the learner's inputs."""
        refusal_count = len(self.list_rejected_suggestions())
        return self._trainer.get_fingerprint(), self._records.get_last_id(), refusal_count

    def _get_stored_rules(self) -> _StoredRules:
        """Every decision needs these, so they are reused until any process commits."""
        zone = self.database.clock().tzinfo
        # A transaction has its own snapshot and uncommitted writes.
        is_cacheable = not self.database.is_in_transaction
        cache_key = (self.database.get_revision(), zone)
        cached_key, stored_rules = self._stored_rule_cache
        if stored_rules is None or cached_key != cache_key or not is_cacheable:
            rules = [_to_profile_rule(record, zone) for record in self._rules.list_rules()]
            stored_rules = _StoredRules(
                stated=StatedRuleIndex(rule for rule in rules if rule.origin is RuleOrigin.STATED),
                imported=[rule for rule in rules if rule.origin is RuleOrigin.LEARNED],
            )
            if is_cacheable:
                self._stored_rule_cache = (cache_key, stored_rules)
        return stored_rules

    def _list_imported_rules(self) -> list[ProfileRule]:
        """Omit the facts that later feedback contradicts. The learner cannot revise them."""
        timestamp = self.database.get_timestamp()
        imported_rules = self._get_stored_rules().imported
        stored_rules = [rule for rule in imported_rules if rule.is_active(timestamp)]
        if not stored_rules:
            return []
        cache_key = (self._get_training_state(), stored_rules)
        cached_key, valid_rules = self._imported_rule_cache
        if cached_key != cache_key:
            experiences = self._records.list_explicit_experiences(
                min(map(_get_import_timestamp, stored_rules))
            )
            valid_rules = [
                rule for rule in stored_rules if not _is_contradicted_later(rule, experiences)
            ]
            self._imported_rule_cache = (cache_key, valid_rules)
        return valid_rules


def _create_stated_fact(conditions: Conditions, modality: Modality) -> Fact:
    return Fact(
        when=dict(conditions), modality=modality, certainty=1.0, support=0.0, confidence=1.0
    )


def _to_profile_rule(record: RuleRecord, zone: tzinfo | None) -> ProfileRule:
    expires_at = record.expires_at
    return ProfileRule(
        fact=record.fact,
        origin=RuleOrigin.STATED if record.is_stated else RuleOrigin.LEARNED,
        created_at=datetime.fromtimestamp(record.created_at, zone),
        expires_at=None if expires_at is None else datetime.fromtimestamp(expires_at, zone),
        is_implicit_only=record.is_implicit_only,
        is_always=record.is_always,
        is_from_feedback=record.is_from_feedback,
    )


def _get_import_timestamp(rule: ProfileRule) -> float:
    return rule.created_at.timestamp() if rule.created_at else 0


def _is_contradicted_later(rule: ProfileRule, experiences: Iterable[Experience]) -> bool:
    imported_at = _get_import_timestamp(rule)
    later_experiences = (
        experience for experience in experiences if experience.date.timestamp() >= imported_at
    )
    return is_contradicted(rule.fact, later_experiences)


def _drop_shadowed_rules(rules: Iterable[ProfileRule]) -> list[ProfileRule]:
    """Omit each rule that repeats the conditions of an earlier rule without an expiry."""
    visible_rules: list[ProfileRule] = []
    matched_conditions: set[frozendict[str, str]] = set()
    for rule in rules:
        conditions = frozendict(rule.fact.when)
        if conditions in matched_conditions:
            continue
        visible_rules.append(rule)
        if rule.expires_at is None:
            matched_conditions.add(conditions)
    return visible_rules
