"""The jobs that need a learner: training, and the search for a rule to propose.

Importing mlxtend or scipy takes over 0.5 s and 50 MB, which the app and the service would retain.
"""

from functools import partial

from tactful.calendar_store.models import ProgressCallback
from tactful.ui.config.environment import Environment
from tactful.ui.factories import create_assistant, open_reader, update_read_caches
from tactful.ui.jobs.runner import run_job
lazy from tactful.assistant.delivery.forecasts.proposals import Proposal, find_proposal
lazy from tactful.assistant.models import ModelName
lazy from tactful.assistant.services import rebuild_model

_TRAINING_TIMEOUT_SECONDS = 600


def run_training_job(environment: Environment, model_name: ModelName) -> None:
    """Block until a subprocess has trained the model and saved it in the model cache."""
    job = partial(train_model, model_name)
    run_job(environment, job, use_subprocess=True, timeout_seconds=_TRAINING_TIMEOUT_SECONDS)


def run_proposal_job(environment: Environment, *, use_subprocess: bool) -> Proposal | None:
    return run_job(
        environment,
        compute_proposal,
        use_subprocess=use_subprocess,
        timeout_seconds=_TRAINING_TIMEOUT_SECONDS,
    )


def compute_proposal(environment: Environment, on_progress: ProgressCallback) -> Proposal | None:
    with create_assistant(environment) as services, open_reader(environment) as reader:
        return find_proposal(services.profile, reader, environment.formatter)


def train_model(
    model_name: ModelName, environment: Environment, on_progress: ProgressCallback
) -> None:
    with create_assistant(environment) as services:
        rebuild_model(services, model_name)
        if model_name is ModelName.INTERRUPTIONS:
            update_read_caches(environment, services)
