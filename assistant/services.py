"""Constructs the services that the scheduler, the app and the commands share."""

from functools import cached_property

from tactful.assistant.config import AssistantConfig
from tactful.assistant.storage.database import AssistantDatabase
from tactful.assistant.storage.repositories.state import StateRepository
lazy from tactful.assistant.delivery.feedback import AnswerCallback, FeedbackService
lazy from tactful.assistant.models import ModelName, RebuildRunner
lazy from tactful.assistant.prediction.desires import DesireService
lazy from tactful.assistant.prediction.next_action import NextActionTrainer
lazy from tactful.assistant.profile.profile import Profile, ReaderFactory
lazy from tactful.assistant.storage.model_cache import ModelCache
lazy from tactful.assistant.storage.repositories.deliveries import DeliveryRepository


class AssistantServices:
    """Thread-safe services on one database. Each is imported and constructed on first use.

    Without `run_rebuild`, full rebuilds run in this process.
    """

    def __init__(
        self,
        database: AssistantDatabase,
        config: AssistantConfig,
        open_reader: ReaderFactory,
        run_rebuild: RebuildRunner | None = None,
        on_answer: AnswerCallback | None = None,
    ) -> None:
        self.database = database
        self.config = config
        self.run_rebuild = run_rebuild
        self.state = StateRepository(database)
        self._open_reader = open_reader
        self._on_answer = on_answer

    @cached_property
    def deliveries(self) -> DeliveryRepository:
        return DeliveryRepository(self.database)

    @cached_property
    def profile(self) -> Profile:
        return Profile(self.database, self.config, self._open_reader, self.run_rebuild)

    @cached_property
    def feedback(self) -> FeedbackService:
        return FeedbackService(self.profile, self._on_answer)


def rebuild_model(services: AssistantServices, model_name: ModelName) -> None:
    """Train the model and store its snapshot, unless that is up to date.

    `services` must have no `run_rebuild`.
    """
    match model_name:
        case ModelName.INTERRUPTIONS:
            services.profile.get_learner()
            services.profile.update_model()
        case ModelName.DESIRES:
            DesireService(services.database).get_model()
        case ModelName.NEXT_ACTION:
            ModelCache(services.database, NextActionTrainer(services.database)).get_model()
        case _:
            raise ValueError(f"model {model_name!r} is only trained incrementally")
