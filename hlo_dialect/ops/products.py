"""Sums of products: dots and convolutions."""

from collections.abc import Sequence
from typing import Self

from hlo_dialect.attributes import ConvDims, Window
from hlo_dialect.attributes.basic import AsWrittenAttr, DimsAttr, IntAttr, WordAttr
from hlo_dialect.attributes.geometry import ConvDimsAttr, WindowAttr
from hlo_dialect.attributes.numerics import PrecisionsAttr
from hlo_dialect.elements import ElementType
from hlo_dialect.errors import HloError
from hlo_dialect.ops.base import HloOp, hlo_op
from hlo_dialect.ops.factors import Factor, factor
from hlo_dialect.ops.fields import attr, from_result, operand, operands
from hlo_dialect.ops.reductions import window_positions
from hlo_dialect.ops.rules import array_of, check_dimensions, listing
from hlo_dialect.shapes import Dims, Shape, array
from hlo_dialect.types import Value


class Product(HloOp):
    """A sum of products. The result may have any element type, and by default has that of lhs."""

    lhs: Value = operand()
    rhs: Value = operand()
    element: ElementType | None = from_result("element", default=None, kw_only=True)
    operand_precision: tuple[str, ...] = attr(PrecisionsAttr, default=(), kw_only=True)
    algorithm: str | None = attr(WordAttr, default=None, kw_only=True)


class ExtendedProduct(Product):
    """May take scales or sparsity masks as further operands, which its configurations describe."""

    extras: tuple[Value, ...] = operands(default=(), kw_only=True)
    sparsity_config: str = attr(AsWrittenAttr, default="", kw_only=True)
    block_scaling_config: str = attr(AsWrittenAttr, default="", kw_only=True)

    def check_extras(self) -> None:
        if self.extras and not (self.sparsity_config or self.block_scaling_config):
            raise HloError(f"takes 2 operands, but has {len(self.inputs)}")


def _dot_dims(
    lhs: Shape,
    rhs: Shape,
    contracting: tuple[Dims, Dims],
    batch: tuple[Dims, Dims],
    *,
    is_sparse: bool = False,
) -> Dims:
    """The batch dimensions, then the free ones of lhs, then those of rhs."""
    check_dimensions("the batch and contracting dimensions of lhs", batch[0] + contracting[0], lhs.rank)
    check_dimensions("the batch and contracting dimensions of rhs", batch[1] + contracting[1], rhs.rank)
    for what, (left, right) in (("batch", batch), ("contracting", contracting)):
        # A sparse operand stores fewer elements than it contracts.
        if lhs.take(left).dims != rhs.take(right).dims and not (is_sparse and what == "contracting"):
            raise HloError(
                f"{what} dimensions {listing(left)} of {lhs} do not match {listing(right)} of {rhs}"
            )
    kept = batch[0] + lhs.other_dimensions(batch[0], contracting[0])
    return lhs.take(kept).dims + rhs.take(rhs.other_dimensions(batch[1], contracting[1])).dims


class Contraction(ExtendedProduct):
    lhs_contracting_dims: Dims = attr(DimsAttr, default=())
    rhs_contracting_dims: Dims = attr(DimsAttr, default=())
    lhs_batch_dims: Dims = attr(DimsAttr, default=())
    rhs_batch_dims: Dims = attr(DimsAttr, default=())

    def contracted_dims(self, rhs: Shape | None = None) -> Dims:
        return _dot_dims(
            array_of(self.lhs),
            rhs or array_of(self.rhs),
            (self.lhs_contracting_dims, self.rhs_contracting_dims),
            (self.lhs_batch_dims, self.rhs_batch_dims),
            is_sparse=bool(self.sparsity_config),
        )

    def infer(self) -> Shape:
        self.check_extras()
        return array(self.shape.element, self.contracted_dims())


@hlo_op("dot")
class Dot(Contraction):
    """Products summed over the contracting dimensions. The result has the batch, then lhs's, then rhs's."""

    def dimension_map(self) -> list[Factor]:
        if self.extras:
            return []
        lhs, rhs = self.input_shapes
        kept = [
            *zip(self.lhs_batch_dims, self.rhs_batch_dims),
            *((d, None) for d in lhs.other_dimensions(self.lhs_batch_dims, self.lhs_contracting_dims)),
            *((None, d) for d in rhs.other_dimensions(self.rhs_batch_dims, self.rhs_contracting_dims)),
        ]
        summed = zip(self.lhs_contracting_dims, self.rhs_contracting_dims)
        return [
            *(factor(self.shape.dims[d], pair, d) for d, pair in enumerate(kept)),
            *(factor(lhs.dims[left], (left, right), None) for left, right in summed),
        ]


@hlo_op("dot-general")
class DotGeneral(Contraction):
    """A dot with block scales or structured sparsity."""


@hlo_op("scaled-dot")
class ScaledDot(Contraction):
    """A dot whose operands are first multiplied, block by block, by the two scales in `extras`."""

    def infer(self) -> Shape:
        if len(self.extras) != 2:
            raise HloError(f"takes lhs, rhs and a scale for each, but has {len(self.inputs)} operands")
        shapes = list(map(array_of, self.inputs))
        for scaled, scale in zip(shapes, shapes[2:]):
            divides = all(blocks and size % blocks == 0 for size, blocks in zip(scaled.dims, scale.dims))
            if scale.rank and (scale.rank != scaled.rank or not divides):
                raise HloError(f"the scale {scale} does not divide {scaled} into blocks")
        return array(self.shape.element, self.contracted_dims())


@hlo_op("ragged-dot")
class RaggedDot(Contraction):
    """One dot for each group of a dimension of lhs. The operand in `extras` holds the groups' sizes."""

    lhs_ragged_dims: Dims = attr(DimsAttr, default=(), kw_only=True)
    rhs_group_dims: Dims = attr(DimsAttr, default=(), kw_only=True)

    def infer(self) -> Shape:
        lhs, rhs, ragged, grouped = (
            array_of(self.lhs),
            array_of(self.rhs),
            self.lhs_ragged_dims,
            self.rhs_group_dims,
        )
        if len(self.extras) != 1 or len(ragged) != 1:
            raise HloError("needs one operand of group sizes and one ragged dimension")
        sizes = array_of(self.extras[0])
        if not sizes.rank or not sizes.element.is_integer:
            raise HloError(f"group sizes must be a vector of integers, but are {sizes}")
        check_dimensions("lhs_ragged_dims", ragged, lhs.rank)
        paired = self.rhs_batch_dims + self.rhs_contracting_dims
        check_dimensions("the batch, contracting and group dimensions of rhs", paired + grouped, rhs.rank)
        is_free = ragged[0] not in self.lhs_batch_dims + self.lhs_contracting_dims
        if rhs.take(grouped).dims != (sizes.dims[-1:] if is_free else ()):
            raise HloError(
                f"group dimensions {listing(grouped)} of {rhs} do not suit the group sizes {sizes}"
            )
        dims = list(self.contracted_dims())
        if is_free:  # The group picks a matrix of rhs, and is no dimension of the result.
            free = rhs.other_dimensions(paired)
            del dims[free.index(grouped[0]) - len(free)]
        elif ragged[0] in self.lhs_contracting_dims:
            dims.insert(0, sizes.dims[-1])
        return array(self.shape.element, dims)


@hlo_op("convolution")
class Convolution(ExtendedProduct):
    """The kernel rhs slid over lhs, summing over the window and the input features."""

    labels: ConvDims = attr(ConvDimsAttr, text="dim_labels")
    window: Window = attr(WindowAttr, default=())
    feature_group_count: int = attr(IntAttr, default=1, kw_only=True)
    batch_group_count: int = attr(IntAttr, default=1, kw_only=True)
    convolution_kind: str | None = attr(WordAttr, default=None, kw_only=True)

    @property
    def effective_window(self) -> Window:
        """For an input's gradient cuDNN reverses the kernel itself, so XLA has dropped a `reverse`."""
        if self.convolution_kind != "dgrad":
            return self.window
        return tuple(dim._replace(is_reversed=not dim.is_reversed) for dim in self.window)

    def infer(self) -> Shape:
        self.check_extras()
        lhs, rhs, labels = array_of(self.lhs), array_of(self.rhs), self.labels
        rank = len(labels.input_spatial) + 2
        if (lhs.rank, rhs.rank) != (rank, rank):
            raise HloError(f"its labels are for rank {rank}, but the operands are {lhs} and {rhs}")
        output = (labels.output_batch, labels.output_feature, *labels.output_spatial)
        check_dimensions("the input's labels", (*labels[:2], *labels.input_spatial), rank)
        check_dimensions("the kernel's labels", (*labels[3:5], *labels.kernel_spatial), rank)
        check_dimensions("the output's labels", output, rank)
        if rhs.take(labels.kernel_spatial).dims != tuple(dim.size for dim in self.window):
            raise HloError(
                f"the window {WindowAttr.write(self.window)} does not have the size of the kernel {rhs}"
            )
        batch, features = lhs.dims[labels.input_batch], rhs.dims[labels.kernel_output_feature]
        self._check_groups(
            batch, lhs.dims[labels.input_feature], rhs.dims[labels.kernel_input_feature], features
        )
        positions = window_positions(lhs.take(labels.input_spatial), self.window)
        sizes = dict(zip(output, (batch // self.batch_group_count, features, *positions)))
        return array(self.shape.element, [sizes[dimension] for dimension in range(rank)])

    def _check_groups(self, batch: int, inputs: int, kernel_inputs: int, outputs: int) -> None:
        feature_groups, batch_groups = self.feature_group_count, self.batch_group_count
        if min(feature_groups, batch_groups) != 1:
            raise HloError(f"cannot have {feature_groups} feature groups and {batch_groups} batch groups")
        if inputs != kernel_inputs * feature_groups and not self.sparsity_config:
            raise HloError(
                f"{inputs} input features are not {feature_groups} groups of the kernel's {kernel_inputs}"
            )
        if outputs % (feature_groups * batch_groups) or batch % batch_groups:
            raise HloError(
                f"{outputs} output features and a batch of {batch} do not split into "
                f"{feature_groups} feature groups and {batch_groups} batch groups"
            )

    def dimension_map(self) -> list[Factor]:
        if self.extras:
            return []
        labels, dims, factors = self.labels, self.shape.dims, []
        batch, feature, summed = labels.output_batch, labels.output_feature, labels.input_feature
        if self.batch_group_count == 1:
            factors.append(factor(dims[batch], (labels.input_batch, None), batch))
        if self.feature_group_count == 1:
            length = array_of(self.lhs).dims[summed]
            factors.append(factor(length, (summed, labels.kernel_input_feature), None))
        if self.batch_group_count == self.feature_group_count == 1:
            factors.append(factor(dims[feature], (None, labels.kernel_output_feature), feature))
        else:  # The groups are independent. Under `vmap`, each is one example with a kernel of its own.
            split = labels.input_batch if self.batch_group_count > 1 else summed
            groups = self.batch_group_count * self.feature_group_count
            factors.append(factor(groups, (split, labels.kernel_output_feature), feature))
        return factors

    def resized(self, operands: Sequence[Value], shape: Shape) -> Self:
        op, labels = self.copy(operands, shape), self.labels
        lhs, rhs = op.input_shapes[:2]
        if self.feature_group_count > 1:
            op.feature_group_count = lhs.dims[labels.input_feature] // rhs.dims[labels.kernel_input_feature]
        if self.batch_group_count > 1:
            op.batch_group_count = lhs.dims[labels.input_batch] // shape.dims[labels.output_batch]
        return op
