"""Rules that fire on what XLA has compiled leave a module that it runs to the same numbers."""

import random

import numpy as np
import pytest
from bridge_tools import assert_same, jax
from jax import lax
from jax import numpy as jnp

from hlo_dialect import ops
from hlo_tools.jax import compile
from hlo_transforms import rule
from hlo_transforms.kit import is_splat
from hlo_transforms.reporting import Listener, listening

STEPS = [
    lambda x, y, i: x + -y,
    lambda x, y, i: jnp.negative(-x) * 1.0,
    lambda x, y, i: x.T / 4,
    lambda x, y, i: x[::-1][::-1].reshape(2, 8).T.reshape(4, 4),
    lambda x, y, i: jnp.concatenate([x[:2], x[2:]]) - 0.0,
    lambda x, y, i: jnp.pad(x, 1)[1:5, 1:5],
    lambda x, y, i: lax.dynamic_update_slice(x * 1.0, y[:2], (i, 0)),
    lambda x, y, i: lax.dynamic_update_slice(x, lax.dynamic_slice(x, (i, i), (2, 2)), (i, i)),
    lambda x, y, i: x.at[jnp.array([i, 0])].add(y[:2]) * 1.0,
    lambda x, y, i: jnp.maximum(x @ y / 8, -jnp.inf),
    lambda x, y, i: jnp.broadcast_to(x[:, :1], (4, 4)) * jnp.broadcast_to(y[:, 1:2], (4, 4)).T,
]


def random_program(seed):
    """Some steps, a loop of steps, and more steps, each on any values so far."""

    def grow(values, i, chance):
        for _ in range(4):
            values = [*values, chance.choice(STEPS)(chance.choice(values[-2:]), chance.choice(values), i)]
        return values[-1], chance.choice(values)

    def program(x, y, i):
        chance = random.Random(seed)
        state = lax.fori_loop(0, 2, lambda j, state: grow(state, j, chance), grow([x, y], i, chance))
        return grow([x, *state], i, chance)

    return program


def arguments():
    rng = np.random.default_rng(0)
    return *(jnp.asarray(rng.integers(-2, 3, (4, 4)), jnp.float32) for _ in range(2)), 1


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:Some donated buffers")
@pytest.mark.parametrize("seed", range(6))
def test_simplifying_keeps_the_numbers(seed):
    lowered = jax.jit(random_program(seed), donate_argnums=(0, 1) if seed % 2 else ()).lower(*arguments())
    options = {"xla_disable_hlo_passes": "algsimp"}  # XLA's own would leave ours little to do.
    with listening(Listener()) as listener:
        ours = compile(lowered, passes="algsimp,hlo-simplify", compiler_options=options)
    assert listener.hits
    assert_same(ours(*arguments()), lowered.compile(options)(*arguments()))


def test_a_users_rule_fires_within_loop_fusions():
    @rule
    def triple(op: ops.Multiply, emit):
        if is_splat(op.rhs, 3):
            return emit(ops.Add(emit(ops.Add(op.lhs, op.lhs)), op.lhs))

    def program(x, y, i):
        return lax.fori_loop(0, 3, lambda j, z: z.at[j].set(z[i] * 3), (x.T * 3 + y))

    lowered = jax.jit(program, donate_argnums=0).lower(*arguments())
    with listening(Listener()) as listener:
        ours = compile(lowered, passes=[triple])
    assert listener.hits["triple"] >= 2
    assert_same(ours(*arguments()), lowered.compile()(*arguments()))
