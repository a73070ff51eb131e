# Quantized tensors.

- func: quantize_per_tensor(Tensor self, float scale, int zero_point, ScalarType dtype) -> Tensor
  variants: function
  dispatch: {CPU: quantize_per_tensor}
- func: quantize_per_tensor_dynamic(Tensor self, ScalarType dtype, bool reduce_range) -> Tensor
  variants: function
  dispatch: {CPU: quantize_per_tensor_dynamic}
- func: quantize_per_channel(Tensor self, Tensor scales, Tensor zero_points, int axis, ScalarType dtype) -> Tensor
  variants: function
  dispatch: {CPU: quantize_per_channel}
- func: _make_per_tensor_quantized_tensor(Tensor self, float scale, int zero_point) -> Tensor
  variants: function
  dispatch: {CPU: make_per_tensor}
- func: _make_per_channel_quantized_tensor(Tensor self, Tensor scale, Tensor zero_point, int axis) -> Tensor
  variants: function
  dispatch: {CPU: make_per_channel}
- func: _choose_qparams_per_tensor(Tensor self, bool reduce_range=False) -> (float, int)
  variants: function
  dispatch: {CPU: choose_qparams}
  derivative: none

- func: dequantize.self(Tensor self) -> Tensor
  dispatch: {QuantizedCPU: dequantize}
- func: int_repr(Tensor self) -> Tensor
  dispatch: {QuantizedCPU: int_repr}
- func: qscheme(Tensor self) -> QScheme
  variants: method
  dispatch: {QuantizedCPU: qscheme}
- func: q_scale(Tensor self) -> float
  dispatch: {QuantizedCPU: q_scale}
- func: q_zero_point(Tensor self) -> int
  dispatch: {QuantizedCPU: q_zero_point}
- func: q_per_channel_scales(Tensor self) -> Tensor
  dispatch: {QuantizedCPU: q_per_channel_scales}
- func: q_per_channel_zero_points(Tensor self) -> Tensor
  dispatch: {QuantizedCPU: q_per_channel_zero_points}
- func: q_per_channel_axis(Tensor self) -> int
  dispatch: {QuantizedCPU: q_per_channel_axis}

- func: quantized::add(Tensor qa, Tensor qb, float scale, int zero_point) -> Tensor qc
  dispatch: {QuantizedCPU: add}
- func: quantized::add.Scalar(Tensor qa, Scalar b) -> Tensor qc
  dispatch: {QuantizedCPU: add}
