# What functionalization turns views and writes into. Each returns a new tensor.

- func: copy(Tensor self, Tensor src, bool non_blocking=False) -> Tensor
  variants: function
  dispatch: {Native: copy}
  derivative: {src: grad}
- func: _to_copy(Tensor self, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None, bool non_blocking=False, MemoryFormat? memory_format=None) -> Tensor
  variants: function
  dispatch: {Native: to_copy}
  derivative: {self: grad.to(self_device)}
- func: view_copy(Tensor self, SymInt[] size) -> Tensor
  variants: function
  dispatch: {Native: view_copy}
  derivative: {self: grad.reshape(self_sizes)}
- func: permute_copy(Tensor self, int[] dims) -> Tensor
  variants: function
  dispatch: {Native: permute_copy}
  derivative: {self: "permute_gradient(grad, dims)"}
- func: expand_copy(Tensor self, SymInt[] size, *, bool implicit=False) -> Tensor
  variants: function
  dispatch: {Native: expand_copy}
  derivative: {self: grad}
- func: slice_copy.Tensor(Tensor self, int dim=0, SymInt? start=None, SymInt? end=None, SymInt step=1) -> Tensor
  variants: function
  dispatch: {Native: slice_copy}
  derivative:
    self: placed(grad, self_sizes, [&](const Tensor& x) { return x.slice(dim, start, end, step); })
- func: as_strided_copy(Tensor self, SymInt[] size, SymInt[] stride, SymInt? storage_offset=None) -> Tensor
  variants: function
  dispatch: {Native: as_strided_copy}
  derivative:
    self: Window(size, stride, storage_offset.value_or(0)).spread(grad, zeros(self_sizes, grad.options()).flatten()).view(self_sizes)
- func: as_strided_scatter(Tensor self, Tensor src, SymInt[] size, SymInt[] stride, SymInt? storage_offset=None) -> Tensor
  variants: function
  dispatch: {Native: as_strided_scatter}
  derivative:
    self: as_strided_scatter(grad.clone(), zeros(size, grad.options()), size, stride, storage_offset)
    src: as_strided_copy(grad.clone(), size, stride, storage_offset)
