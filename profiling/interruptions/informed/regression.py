"""Fits a Bayesian logistic regression in dual form, with the Laplace approximation."""

import numpy as np

from tactful.profiling.common.arrays import compute_sigmoid
from tactful.profiling.interruptions.informed.predictor import (
    INTERCEPT_VARIANCE,
    VARIANCE_PER_WEIGHT,
    RegressionPosterior,
)
from tactful.profiling.interruptions.informed.training_set import CORRECTION_EVIDENCE, TrainingSet
from tactful.profiling.interruptions.priors import PriorKnowledge

_HALF_LIFE_DAYS = 40
_MIN_DECAY_FACTOR = 0.2
_SECONDS_PER_DAY = 86400
_NEWTON_STEP_COUNT = 5
_NEWTON_DAMPING = 0.8
_MIN_CURVATURE = 0.01
_MIN_ROW_WEIGHT = 1e-6


def fit_regression(
    data: TrainingSet, priors: PriorKnowledge, default_log_odds: float
) -> RegressionPosterior:
    """Generalize by similarity, where no short rule fits. The stakes shift the prior mean."""
    item_variances = VARIANCE_PER_WEIGHT * data.weights
    scaled_matrix = data.matrix * np.sqrt(item_variances)
    kernel = scaled_matrix @ scaled_matrix.T + INTERCEPT_VARIANCE
    prior_means = np.array(
        [default_log_odds + priors.compute_stakes(record.items) for record in data.records]
    )
    ages = np.round((data.timestamps.max(initial=0) - data.timestamps) / _SECONDS_PER_DAY)
    decay_factors = np.maximum(0.5 ** (ages / _HALF_LIFE_DAYS), _MIN_DECAY_FACTOR)
    row_weights = np.abs(data.evidence) / CORRECTION_EVIDENCE * decay_factors + _MIN_ROW_WEIGHT
    coefficients = np.zeros(len(kernel))
    for _ in range(_NEWTON_STEP_COUNT):
        offsets = kernel @ coefficients
        probabilities = compute_sigmoid(prior_means + offsets)
        curvatures = np.maximum(probabilities * (1 - probabilities), _MIN_CURVATURE)
        covariance = kernel + np.diag(1 / (row_weights * curvatures))
        targets = offsets + ((data.evidence > 0) - probabilities) / curvatures
        coefficients += _NEWTON_DAMPING * (np.linalg.solve(covariance, targets) - coefficients)
    precision = np.linalg.inv(covariance)
    item_log_odds = item_variances * (coefficients @ data.matrix)
    return RegressionPosterior(
        intercept=INTERCEPT_VARIANCE * float(coefficients.sum()),
        item_log_odds=dict(zip(data.items, item_log_odds.tolist(), strict=True)),
        row_indexes={
            item: column.nonzero()[0].tolist()
            for item, column in zip(data.items, data.matrix.T, strict=True)
        },
        row_count=len(kernel),
        packed_precision=(precision + np.tril(precision.T, -1))[
            np.tril_indices(len(kernel))
        ].tobytes(),
    )
