"""Rules about dimensions keep results, on random rearrangements around dots, convolutions and gathers."""

import math
import random

import numpy as np
import pytest

from hlo_dialect import evaluate, parse_hlo, verify
from hlo_dialect.shapes import commas
from hlo_transforms import run_passes

SIZES = (1, 1, 2, 2, 3)


class Builder:
    """Writes HLO text on integers, so that sums are exact in any order."""

    def __init__(self, seed):
        self.rng, self.lines, self.arguments = random.Random(seed), ["zero = s32[] constant(0)"], []
        self.numbers = np.random.default_rng(seed)

    def emit(self, dims, operation):
        self.lines.append(f"v{len(self.lines)} = s32[{commas(dims)}] {operation}")
        return f"v{len(self.lines) - 1}"

    def shuffled(self, items):
        return self.rng.sample(list(items), len(items))

    def sizes(self, most):
        return self.rng.choices(SIZES, k=self.rng.randint(0, most))

    def source(self, dims):
        values = self.numbers.integers(-9, 10, dims, "i4")
        if self.rng.random() < 0.3:
            return self.emit(dims, f"constant({str(values.tolist()).replace('[', '{').replace(']', '}')})")
        self.arguments.append(values)
        return self.emit(dims, f"parameter({len(self.arguments) - 1})")

    def value(self, dims, depth=3):
        """An array of these dimensions, rearranged up to `depth` times."""
        rng, axes = self.rng, range(len(dims))
        match rng.randrange(8) if depth else None:
            case 0 | 1:
                order = self.shuffled(axes)
                x = self.value([dims[order.index(axis)] for axis in axes], depth - 1)
                return self.emit(dims, f"transpose({x}), dimensions={{{commas(order)}}}")
            case 2 | 3:
                old, rest = [1] * rng.randint(0, 1), math.prod(dims)
                while rest > 1:
                    old.append(rng.choice([size for size in range(2, rest + 1) if rest % size == 0]))
                    rest //= old[-1]
                return self.emit(dims, f"reshape({self.value(self.shuffled(old), depth - 1)})")
            case 4:
                kept = [axis for axis in axes if rng.random() < 0.6]
                x = self.value([dims[axis] for axis in kept], depth - 1)
                return self.emit(dims, f"broadcast({x}), dimensions={{{commas(kept)}}}")
            case 5:
                turned = [axis for axis in axes if rng.random() < 0.6]
                x = self.value(dims, depth - 1)
                return self.emit(dims, f"reverse({x}), dimensions={{{commas(turned)}}}")
            case 6 if dims:
                old, entries = zip(*map(self.padded_to, dims))
                return self.emit(
                    dims, f"pad({self.value(old, depth - 1)}, zero), padding={'x'.join(entries)}"
                )
        return self.source(dims)

    def padded_to(self, size):
        if self.rng.random() < 0.6:
            return size, "0_0"
        old, low, interior = self.rng.randint(1, size), self.rng.randint(-1, 1), self.rng.randint(0, 1)
        return old, f"{low}_{size - low - old - (old - 1) * interior}_{interior}"

    def transposed(self, dims, operation):
        order, x = self.shuffled(range(len(dims))), self.emit(dims, operation)
        self.emit([dims[axis] for axis in order], f"transpose({x}), dimensions={{{commas(order)}}}")

    def dot(self):
        batch, summed = self.sizes(2), self.rng.choices((1, 2, 4, 6), k=self.rng.randint(0, 2))
        dims, operands, attributes = list(batch), [], ""
        for side in ("lhs", "rhs"):
            sizes = batch + summed + self.sizes(2)
            order, shared = self.shuffled(range(len(sizes))), len(batch + summed)
            places = [order.index(axis) for axis in range(shared)]
            operands.append(self.value([sizes[axis] for axis in order]))
            dims += [sizes[axis] for axis in order if axis >= shared]
            attributes += f", {side}_batch_dims={{{commas(places[: len(batch)])}}}"
            attributes += f", {side}_contracting_dims={{{commas(places[len(batch) :])}}}"
        self.transposed(dims, f"dot({commas(operands)}){attributes}")

    def convolution(self):
        rng = self.rng
        size, stride, base, dilation, features, batches = (rng.choice((1, 1, 2)) for _ in range(6))
        batches = 1 if features > 1 else batches
        length, low, high = rng.randint(5, 6), rng.randint(-1, 2), rng.randint(-1, 2)
        span = (length - 1) * base + 1 + low + high - (size - 1) * dilation
        arrays = [
            {"b": 2 * batches, "f": 2 * features, "0": length},
            {"i": 2, "o": 2, "0": size},
            {"b": 2, "f": 2, "0": (span - 1) // stride + 1},
        ]
        labels = ["".join(self.shuffled(array)) for array in arrays]
        lhs, rhs, dims = ([array[label] for label in order] for array, order in zip(arrays, labels))
        window = f"size={size} stride={stride} pad={low}_{high} lhs_dilate={base} rhs_dilate={dilation}"
        self.transposed(
            dims,
            f"convolution({self.value(lhs)}, {self.value(rhs)}), dim_labels={'{}_{}->{}'.format(*labels)}, "
            f"window={{{window} rhs_reversal={rng.randint(0, 1)}}}, "
            f"feature_group_count={features}, batch_group_count={batches}",
        )

    def gather_and_scatter(self):
        rows, columns, count = self.rng.choices(SIZES, k=3)
        table, indices = self.value([rows, columns]), self.value([count, 1])
        taken = self.emit(
            [count, columns],
            f"gather({table}, {indices}), offset_dims={{1}}, collapsed_slice_dims={{0}}, "
            f"start_index_map={{0}}, index_vector_dim=1, slice_sizes={{1,{columns}}}",
        )
        zeros = self.emit([rows, columns], "broadcast(zero), dimensions={}")
        put = self.emit(
            [rows, columns],
            f"scatter({zeros}, {self.emit([count, 1], f'sign({indices})')}, {taken}), to_apply=sum, "
            "update_window_dims={1}, inserted_window_dims={0}, scatter_dims_to_operand_dims={0}, "
            "index_vector_dim=1",
        )
        self.emit([rows, columns], f"add({self.value([rows, columns])}, {put})")

    def rearrangement(self):
        self.value(self.sizes(4), depth=5)


def check(kind, seed):
    builder = Builder(seed)
    getattr(builder, kind)()
    text = "sum { a = s32[] parameter(0) b = s32[] parameter(1) c = add(a, b) }\n"
    text += "ENTRY main {\n" + "\n".join(builder.lines) + "\n}"
    module = parse_hlo(text)
    verify(module)
    expected = evaluate(module, *builder.arguments)
    run_passes(module, "algsimp,transpose-folding,reshape-mover")
    verify(module)
    np.testing.assert_array_equal(evaluate(module, *builder.arguments), expected, text)


@pytest.mark.parametrize("kind", ["dot", "convolution", "gather_and_scatter", "rearrangement"])
def test_results_stay_the_same(kind):
    for seed in range(30):
        check(kind, seed)
