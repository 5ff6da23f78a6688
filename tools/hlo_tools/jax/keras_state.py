"""Gives a Keras model its weights back when its step fails to compile.

Before `fit`, `evaluate` and `predict` call their step, they move the values of all variables into a local
named `state`, and they put them back only from a step's results. So an error from the step would leave the
model empty. But a step that has not compiled has had nothing donated, and `state` is still whole.

Keras offers no public way to it, so we read it from the frames that wait for the compilation.
"""

import inspect
from collections.abc import Iterator
from operator import attrgetter
from types import FrameType

_TRAINER = "keras.src.backend.jax.trainer"
_WEIGHTS = ("trainable_variables", "non_trainable_variables")
_PARTS_OF_STATE = {
    "fit": (*_WEIGHTS, "optimizer.variables", "metrics_variables"),
    "evaluate": (*_WEIGHTS, "metrics_variables"),
    "predict": _WEIGHTS,
}
_SEVERAL_STEPS = "_unroll_steps"
"""Under `steps_per_execution`, this function holds a later state than its caller's, which it has donated."""


def restore_keras_state() -> None:
    """Call this while the error is on its way up. It does nothing unless Keras has called the step."""
    state = None
    for frame in _trainer_frames():
        name = frame.f_code.co_name
        if name == _SEVERAL_STEPS or name in _PARTS_OF_STATE:
            state = state or frame.f_locals.get("state")
        if name in _PARTS_OF_STATE:
            model = frame.f_locals["self"]
            if state and not getattr(model, "_jax_state_synced", True):
                for part, values in zip(_PARTS_OF_STATE[name], state):
                    for variable, value in zip(attrgetter(part)(model), values):
                        variable._value = value  # `assign` would write to a stateless scope, if one is open.
                model._jax_state = None  # Or `fit`, as it ends, would assign an older state.
            return


def _trainer_frames() -> Iterator[FrameType]:
    """The innermost first."""
    frame = inspect.currentframe()
    while frame := frame and frame.f_back:
        if frame.f_globals.get("__name__") == _TRAINER:
            yield frame
