# Elementwise functions of one tensor, and activations.

- func: abs(Tensor self) -> Tensor
  dispatch: {Native: abs}
  autogen: abs_, abs.out
  derivative: {self: "grad * self.sign()"}
- func: sign(Tensor self) -> Tensor
  dispatch: {Native: sign}
  autogen: sign_, sign.out
  derivative: {self: "zeros_like(grad)"}
- func: neg(Tensor self) -> Tensor
  dispatch: {Native: neg}
  autogen: neg_, neg.out
  derivative: {self: "-grad"}
- func: ceil(Tensor self) -> Tensor
  dispatch: {Native: ceil}
  autogen: ceil_, ceil.out
  derivative: {self: "zeros_like(grad)"}
- func: floor(Tensor self) -> Tensor
  dispatch: {Native: floor}
  autogen: floor_, floor.out
  derivative: {self: "zeros_like(grad)"}
- func: round(Tensor self) -> Tensor
  dispatch: {Native: round}
  autogen: round_, round.out
  derivative: {self: "zeros_like(grad)"}
- func: exp(Tensor self) -> Tensor
  dispatch: {Native: exp}
  autogen: exp_, exp.out
  derivative: {self: "grad * result"}
- func: log(Tensor self) -> Tensor
  dispatch: {Native: log}
  autogen: log_, log.out
  derivative: {self: "grad / self"}
- func: sin(Tensor self) -> Tensor
  dispatch: {Native: sin}
  autogen: sin_, sin.out
  derivative: {self: "grad * self.cos()"}
- func: cos(Tensor self) -> Tensor
  dispatch: {Native: cos}
  autogen: cos_, cos.out
  derivative: {self: "-grad * self.sin()"}
- func: sqrt(Tensor self) -> Tensor
  dispatch: {Native: sqrt}
  autogen: sqrt_, sqrt.out
  derivative: {self: "grad / (result * 2)"}
- func: rsqrt(Tensor self) -> Tensor
  dispatch: {Native: rsqrt}
  autogen: rsqrt_, rsqrt.out
  derivative: {self: "grad * result.pow(3) * -0.5"}
- func: reciprocal(Tensor self) -> Tensor
  dispatch: {Native: reciprocal}
  autogen: reciprocal_, reciprocal.out
  derivative: {self: "-grad * (result * result)"}
- func: erf(Tensor self) -> Tensor
  dispatch: {Native: erf}
  autogen: erf_, erf.out
  derivative: {self: "grad * (-self * self).exp() * (2 * std::numbers::inv_sqrtpi)"}
- func: tanh(Tensor self) -> Tensor
  dispatch: {Native: tanh}
  autogen: tanh.out
  derivative: {self: "tanh_backward(grad, result)"}
- func: tanh_(Tensor(a!) self) -> Tensor(a!)
  dispatch: {Native: tanh_}
- func: sigmoid(Tensor self) -> Tensor
  dispatch: {Native: sigmoid}
  autogen: sigmoid.out
  derivative: {self: "sigmoid_backward(grad, result)"}
- func: sigmoid_(Tensor(a!) self) -> Tensor(a!)
  dispatch: {Native: sigmoid_}
- func: relu(Tensor self) -> Tensor
  dispatch: {Native: relu}
  autogen: relu.out
  derivative: {self: "threshold_backward(grad, result, 0)"}
- func: relu_(Tensor(a!) self) -> Tensor(a!)
  dispatch: {Native: relu_}
- func: silu(Tensor self) -> Tensor
  dispatch: {Native: silu}
  autogen: silu_, silu.out
  derivative: {self: "silu_backward(grad, self)"}
- func: gelu(Tensor self, *, str approximate="none") -> Tensor
  dispatch: {Native: gelu}
  autogen: gelu_, gelu.out
  derivative: {self: "gelu_backward(grad, self, approximate)"}
- func: leaky_relu(Tensor self, Scalar negative_slope=0.01) -> Tensor
  dispatch: {Native: leaky_relu}
  autogen: leaky_relu_, leaky_relu.out
  derivative: {self: "where(self > 0, grad, grad * negative_slope)"}
- func: elu(Tensor self, Scalar alpha=1, Scalar scale=1, Scalar input_scale=1) -> Tensor
  dispatch: {Native: elu}
  autogen: elu_, elu.out
  derivative: {self: "elu_backward(grad, alpha, scale, input_scale, false, self)"}
- func: celu(Tensor self, Scalar alpha=1.0) -> Tensor
  dispatch: {Composite: celu}
  autogen: celu_, celu.out
  # PyTorch rounds alpha to float32 here, whatever the dtype.
  derivative: {self: "elu_backward(grad, alpha, 1, 1 / static_cast<double>(alpha.to<float>()), false, self)"}
- func: selu(Tensor self) -> Tensor
  composite: self.elu(kSeluAlpha, kSeluScale)
  autogen: selu_, selu.out
  derivative: {self: "elu_backward(grad, kSeluAlpha, kSeluScale, 1, false, self)"}
- func: round.decimals(Tensor self, *, int decimals) -> Tensor
  dispatch: {Native: round}
  autogen: round_.decimals, round.decimals_out
  derivative: {self: zeros_like(grad)}

- func: tanh_backward(Tensor grad_output, Tensor output) -> Tensor
  variants: function
  dispatch: {Native: tanh_backward}
- func: sigmoid_backward(Tensor grad_output, Tensor output) -> Tensor
  variants: function
  dispatch: {Native: sigmoid_backward}
- func: threshold_backward(Tensor grad_output, Tensor self, Scalar threshold) -> Tensor
  variants: function
  dispatch: {Native: threshold_backward}
- func: silu_backward(Tensor grad_output, Tensor self) -> Tensor
  variants: function
  dispatch: {Native: silu_backward}
- func: gelu_backward(Tensor grad_output, Tensor self, *, str approximate="none") -> Tensor
  variants: function
  dispatch: {Native: gelu_backward}
- func: elu_backward(Tensor grad_output, Scalar alpha, Scalar scale, Scalar input_scale, bool is_result, Tensor self_or_result) -> Tensor
  variants: function
  dispatch: {Native: elu_backward}
