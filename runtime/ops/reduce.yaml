# Reductions, and other operators along a dimension.

- func: sum.dim_IntList(Tensor self, int[1]? dim, bool keepdim=False, *, ScalarType? dtype=None) -> Tensor
  shape: sum(self, dim, keepdim, dtype)
  dispatch: {Autocast: in_float32}
  autogen: sum.IntList_out
  derivative: {self: "unreduce(grad, self_sizes, dim).expand(self_sizes)"}
- func: sum(Tensor self, *, ScalarType? dtype=None) -> Tensor
  dispatch: {Autocast: in_float32}
  composite: self.sum(OptionalIntArrayRef(), false, dtype)
- func: sum_to_size(Tensor self, SymInt[] size) -> Tensor
  variants: method
  dispatch: {Composite: sum_to_size}
- func: mean.dim(Tensor self, int[1]? dim, bool keepdim=False, *, ScalarType? dtype=None) -> Tensor
  shape: mean(self, dim, keepdim, dtype)
  dispatch: {Composite: mean, Autocast: in_float32}
  autogen: mean.out
  derivative: {self: "mean_gradient(grad, self_sizes, dim)"}
- func: mean(Tensor self, *, ScalarType? dtype=None) -> Tensor
  dispatch: {Autocast: in_float32}
  composite: self.mean(OptionalIntArrayRef(), false, dtype)
- func: var.correction(Tensor self, int[1]? dim=None, *, Scalar? correction=None, bool keepdim=False) -> Tensor
  cpp_no_default_args: [correction]
  shape: var(self, dim, correction, keepdim)
  dispatch: {Composite: var, Autocast: in_float32}
  derivative: {self: "var_gradient(grad, self, dim, correction)"}
- func: var.dim(Tensor self, int[1]? dim, bool unbiased=True, bool keepdim=False) -> Tensor
  dispatch: {Autocast: in_float32}
  composite: self.var(dim, std::optional<Scalar>(unbiased), keepdim)
- func: var(Tensor self, bool unbiased=True) -> Tensor
  dispatch: {Autocast: in_float32}
  composite: self.var(OptionalIntArrayRef(), unbiased)

- func: any.dims(Tensor self, int[]? dim=None, bool keepdim=False) -> Tensor
  cpp_no_default_args: [dim]
  dispatch: {Composite: any}
- func: any.dim(Tensor self, int dim, bool keepdim=False) -> Tensor
  composite: self.any(OptionalIntArrayRef(dim), keepdim)
- func: any(Tensor self) -> Tensor
  composite: self.any(OptionalIntArrayRef())
- func: all.dims(Tensor self, int[]? dim=None, bool keepdim=False) -> Tensor
  cpp_no_default_args: [dim]
  composite: "self.logical_not().any(dim, keepdim).logical_not().to(self.dtype() == kByte ? kByte : kBool)"
- func: all.dim(Tensor self, int dim, bool keepdim=False) -> Tensor
  composite: self.all(OptionalIntArrayRef(dim), keepdim)
- func: all(Tensor self) -> Tensor
  composite: self.all(OptionalIntArrayRef())

- func: amax(Tensor self, int[1] dim=[], bool keepdim=False) -> Tensor
  shape: extreme(self, dim, keepdim, true)
  autogen: amax.out
  derivative: {self: "extreme_gradient(grad, self, result, dim)"}
- func: amin(Tensor self, int[1] dim=[], bool keepdim=False) -> Tensor
  shape: extreme(self, dim, keepdim, false)
  autogen: amin.out
  derivative: {self: "extreme_gradient(grad, self, result, dim)"}
- func: max.dim(Tensor self, int dim, bool keepdim=False) -> (Tensor values, Tensor indices)
  shape: placed_extreme(self, dim, keepdim, true)
  derivative: {self: "picked_gradient(grad, self_sizes, dim, indices)"}
- func: min.dim(Tensor self, int dim, bool keepdim=False) -> (Tensor values, Tensor indices)
  shape: placed_extreme(self, dim, keepdim, false)
  derivative: {self: "picked_gradient(grad, self_sizes, dim, indices)"}
- func: max(Tensor self) -> Tensor
  composite: self.amax()
- func: min(Tensor self) -> Tensor
  composite: self.amin()
- func: argmax(Tensor self, int? dim=None, bool keepdim=False) -> Tensor
  shape: place_of_extreme(self, dim, keepdim, true)
  derivative: none
- func: argmin(Tensor self, int? dim=None, bool keepdim=False) -> Tensor
  shape: place_of_extreme(self, dim, keepdim, false)
  derivative: none

- func: cumsum(Tensor self, int dim, *, ScalarType? dtype=None) -> Tensor
  shape: cumsum(self, dim, dtype)
  dispatch: {Autocast: in_float32}
  autogen: cumsum_, cumsum.out
  derivative: {self: "cumsum_gradient(grad, dim)"}

- func: prod.dim_int(Tensor self, int dim, bool keepdim=False, *, ScalarType? dtype=None) -> Tensor
  dispatch: {Composite: prod}
- func: prod(Tensor self, *, ScalarType? dtype=None) -> Tensor
  composite: self.flatten().prod(0, false, dtype)
- func: std.correction(Tensor self, int[1]? dim=None, *, Scalar? correction=None, bool keepdim=False) -> Tensor
  # Where the variance is 0, relu makes the gradient 0, in place of the NaN that sqrt would cause.
  composite: widened(self).var(dim, correction, keepdim).relu().sqrt().to(self.dtype())
  cpp_no_default_args: [correction]
- func: std.dim(Tensor self, int[1]? dim, bool unbiased=True, bool keepdim=False) -> Tensor
  composite: self.std(dim, std::optional<Scalar>(unbiased), keepdim)
- func: std(Tensor self, bool unbiased=True) -> Tensor
  composite: self.std(OptionalIntArrayRef(), unbiased)
- func: var_mean.correction(Tensor self, int[1]? dim=None, *, Scalar? correction=None, bool keepdim=False) -> (Tensor, Tensor)
  variants: function
  composite: "{self.var(dim, correction, keepdim), self.mean(dim, keepdim)}"
- func: diff(Tensor self, int n=1, int dim=-1, Tensor? prepend=None, Tensor? append=None) -> Tensor
  dispatch: {Composite: diff}
